import json
import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pytest

from dynmem import Answer, DynmemError
from dynmem.stories import generate_stories
from dynmem.web.server.messages import Result
from dynmem.web.settings import Settings

BODY = {"context": "Omar took the lamp. Ines slept. Omar went to the loft.", "question": "Where is the lamp?"}
JSON = {"Content-Type": "application/json"}


def stand_in(answer):
    return SimpleNamespace(
        predict=lambda examples, **options: [answer(e, **options) for e in examples],
        search=lambda *_, **__: [],
    )


def test_ask_gives_what_python_gives_and_what_the_schema_says(client, reader):
    result = client.post("/v1/ask", json=BODY | {"runners_up": 2}).json()
    assert result == reader.ask(**BODY, runners_up=2).to_dict()
    assert result["answer"] == "loft"
    assert Result.model_validate(result).model_dump(mode="json", by_alias=True, exclude_unset=True) == result


def test_a_decline_has_a_code_that_the_schema_lists(client):
    result = client.post("/v1/ask", json=BODY | {"context": ""}).json()
    schema = client.get("/openapi.json").json()["components"]["schemas"]["Result"]["properties"]
    assert result["reason_code"] == "empty_context"
    assert "empty_context" in schema["reason_code"]["anyOf"][0]["enum"]


def test_every_key_of_a_request_reaches_the_reader_that_it_names(serve):
    def echo(example, min_confidence, runners_up, **_):
        return Answer(json.dumps([example.to_dict(), min_confidence, runners_up]), 1)

    client = serve({"first": stand_in(lambda *_, **__: Answer("first", 1)), "second": stand_in(echo)})
    record = {"context": ["A b"], "question": "Q?", "focus": [0, 1], "choices": ["A"]}
    record |= {"tokens": ["A", "b"], "titles": ["T"]}
    body = record | {"answer": "ignored", "min_confidence": 0.25, "runners_up": 3}
    assert client.post("/v1/ask", json=body).json()["answer"] == "first"
    result = client.post("/v1/ask", json=body | {"model": "second"}).json()
    assert json.loads(result["answer"]) == [record, 0.25, 3]


def test_a_batch_comes_back_in_order(client, reader):
    examples = generate_stories(70, seed=4)
    results = client.post("/v1/batch", json={"examples": [e.to_dict() for e in examples]}).json()["results"]
    assert [result["answer"] for result in results] == [answer.text for answer in reader.predict(examples)]
    assert client.post("/v1/batch", json={"examples": []}).json() == {"results": []}
    faulty = client.post("/v1/batch", json={"examples": [BODY, BODY | {"question": " "}]})
    assert (faulty.status_code, faulty.json()["detail"]) == (422, 'examples.1: "question" is blank')


@pytest.mark.parametrize(
    ("context", "question"),
    [
        ("Ines went to the attic.", "Where is Omar?"),
        ("Ines went to the attic.", "qq zz"),
        ("", "Where is Omar?"),
    ],
)
def test_http_declines_as_python_does(client, reader, context, question):
    response = client.post("/v1/ask", json={"context": context, "question": question})
    result = response.json()
    assert (response.status_code, result) == (200, reader.ask(context, question).to_dict())
    assert (result["answer"], result["span"]) == (None, None)
    assert result["reason"]


def test_it_describes_itself(client, reader):
    assert client.get("/health").json() == {"status": "ok"}
    described = {"name": "stories", "network": "fast", "skills": reader.describe()}
    assert client.get("/v1/models").json() == {"models": [described]}
    assert set(client.get("/openapi.json").json()["paths"]) == {
        "/health",
        "/v1/ask",
        "/v1/batch",
        "/v1/models",
        "/v1/search",
    }
    assert client.get("/docs").status_code == 404  # that page would load scripts from a CDN


def test_a_malformed_request_gets_one_line_and_does_no_harm(client):
    for body, status, cause in [
        (b'{"context": ', 422, "not JSON"),
        (b"", 422, "the body"),
        (b"[]", 422, "the body"),
        (b"\xff\xfe\xfd", 400, "body"),
        (b"[" * 100_000, 400, "body"),
        (b'{"context": "\\ud800", "question": "Who?"}', 422, "context"),
        (b'{"context": "A.", "question": "Who?", "\\ud800": 1}', 422, ""),
        (b'{"context": "A.", "question": "Who?", "min_confidence": NaN}', 422, "min_confidence"),
        ({"context": "A."}, 422, "question: Field required"),
        (BODY | {"context": 3}, 422, "context: Input should be a text or a list of texts"),
        (BODY | {"focus": [3, 900]}, 422, '"focus" [3, 900] is not a span'),
        (BODY | {"min_confidance": 0.5}, 422, "no such key as 'min_confidance'"),
        (BODY | {"model": "../stories"}, 404, "there are: stories"),
    ]:
        content = body if isinstance(body, bytes) else json.dumps(body)
        response = client.post("/v1/ask", content=content, headers=JSON)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text
    assert client.post("/v1/ask", content=json.dumps(BODY)).status_code == 415
    assert client.post("/picture", json=BODY | {"off": [3]}).status_code == 422
    assert client.post("/v1/ask", json=BODY).json()["answer"] == "loft"


def test_too_much_gets_a_413_that_names_the_limit(serve, reader):
    client = serve({"stories": reader}, max_body=1000, max_queue=2)
    large = json.dumps(BODY | {"context": "Ines slept. " * 100}).encode()
    for content in (large, iter([large[:600], large[600:]])):  # with a length, and in chunks without one
        response = client.post("/v1/ask", content=content, headers=JSON)
        assert (response.status_code, "1,000 bytes" in response.text) == (413, True)
    response = client.post("/v1/batch", json={"examples": [BODY] * 3})
    assert (response.status_code, "at most 2 examples" in response.text) == (413, True)
    assert client.post("/v1/batch", json={"examples": [BODY] * 2}).status_code == 200


def test_a_full_queue_gets_a_503_while_health_still_answers(serve):
    busy, released = Event(), Event()

    def slowly(example, **_):
        busy.set()
        released.wait(60)
        return Answer("done", 1)

    client = serve({"slow": stand_in(slowly)}, max_queue=1)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(client.post, "/v1/ask", json=BODY)
        busy.wait(60)
        second, health = client.post("/v1/ask", json=BODY), client.get("/health")
        search = client.post("/v1/search", json=BODY)
        released.set()
    assert search.status_code == 503
    assert (second.status_code, second.headers["Retry-After"], health.status_code) == (503, "1", 200)
    assert first.result().status_code == client.post("/v1/ask", json=BODY).status_code == 200


@pytest.mark.parametrize(
    ("settings", "served", "refused"),
    [
        ({}, ["localhost:1", "LOCALHOST", "127.0.0.1", "[::1]:8000"], ["192.0.2.1", "a@localhost", "[", ""]),
        ({"allow_host": ["Reader.test"]}, ["reader.test:443"], ["localhost.test", "localhost/x"]),
        ({"host": "0.0.0.0", "token": "t"}, ["192.0.2.1:8000", "localhost"], ["reader.test"]),
    ],
)
def test_the_host_header_must_name_the_server(serve, settings, served, refused):
    client = serve({}, **settings)
    statuses = {host: client.get("/health", headers={"Host": host}).status_code for host in served + refused}
    assert statuses == dict.fromkeys(served, 200) | dict.fromkeys(refused, 400)


def test_other_sites_get_no_access(client):
    assert client.post("/v1/ask", json=BODY, headers={"Origin": str(client.base_url)}).status_code == 200
    for origin in ("http://other.test", "null", "http://127.0.0.1:1"):
        for method in ("POST", "OPTIONS"):
            response = client.request(method, "/v1/ask", json=BODY, headers={"Origin": origin})
            assert response.status_code == 403
            assert not any(name.startswith("access-control") for name in response.headers)
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_a_token_guards_all_that_touches_a_model(serve, reader):
    client = serve({"stories": reader}, token="right")
    for given in (b"", b"Bearer wrong", b"Basic right", b"Bearer \xe9"):
        statuses = {
            client.request(*route.split(), json=BODY, headers={"Authorization": given}).status_code
            for route in ("POST /v1/ask", "POST /v1/batch", "POST /picture", "GET /v1/models")
        }
        assert statuses == {401}
    assert client.post("/v1/ask", json=BODY, headers={"Authorization": "Bearer right"}).status_code == 200
    assert client.get("/health").status_code == 200


@pytest.mark.parametrize(
    "settings",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"host": "reader.test"}, {"token": ""}, {"token": "a b"}],
)
def test_an_address_beyond_this_machine_needs_a_real_token(settings):
    with pytest.raises(DynmemError, match="token"):
        Settings.parse(settings)


def test_logs_hold_no_user_text(serve, caplog, capfd):
    def fail(example, **_):
        raise KeyError(example.context)

    private = "Zephyrine"
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.WARNING, "httpx")  # the test's own client
    client = serve({"broken": stand_in(fail)})
    failure = client.post(f"/v1/ask?q={private}", json={"context": private, "question": private})
    client.post("/v1/ask", json={"context": [private, 3], private: private})
    client.get(f"/{private}", headers={"Host": private})
    assert failure.status_code == 500
    assert "KeyError" in caplog.text
    assert private not in caplog.text + failure.text + "".join(capfd.readouterr())
