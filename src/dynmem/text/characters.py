"""Character classes shared by the splitters, as the insides of `regex` sets."""

INVISIBLE = r"\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}"
# Scripts written without spaces. The last three signs belong to Japanese but to no one script.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ〆"
