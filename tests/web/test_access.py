import io

import pytest

from tests.services import app, check, client_of, history, upload

PASSWORD = "a long enough password"
TEXT = "The ferry sank in the harbour on Monday."


@pytest.fixture
def add_user(run, monkeypatch):
    def add(name, role):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        assert run("user", "add", name, "--role", role).code == 0
        return {"Authorization": f"Bearer {run('user', 'token', name).out.strip()}"}

    return add


def signed_in(client, name, password=PASSWORD, **more):
    browser = client_of(client.base_url)
    browser.headers["Origin"] = str(client.base_url).rstrip("/")
    return browser, browser.post("/login", data={"name": name, "password": password, **more})


FOREIGN = [
    {"Host": "news.example"},
    {"Host": "localhost.news.example"},
    {"Host": "news.example@127.0.0.1"},
    {"Origin": "https://news.example"},
    {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"},
    {"Sec-Fetch-Site": "cross-site"},
    {"X-Forwarded-For": "192.0.2.1"},
]


def test_alone_it_answers_only_its_own_machine_and_pages():
    with app() as client:
        for headers in FOREIGN:
            assert client.post("/api/v1/checks", json={"text": TEXT}, headers=headers).status_code == 403, headers
            assert client.get("/history", headers=headers).status_code == 403, headers
        assert history(client) == []
        link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Host": "localhost:1"}
        assert client.get("/", headers=link).headers["content-security-policy"].startswith("default-src 'none'")
        assert client.post("/checks", data={"text": TEXT}, headers=link).status_code == 403


def test_another_address_needs_an_account(run):
    result = run("serve", "--host", "0.0.0.0")
    assert (result.code, "factsieve user add" in result.err) == (2, True)


def test_every_route_but_three_needs_an_account(add_user):
    add_user("ada", "admin")
    with app(accounts=True) as client:
        client.headers.update(add_user("bo", "checker"))
        paths = client.get("/api/v1/openapi.json").json()["paths"]
        client.headers["Authorization"] = "Bearer wrong"
        answers = {path: client.request(verb, path).status_code for path in paths for verb in paths[path]}
        assert {path for path, status in answers.items() if status != 401} == {"/healthz"}
        assert client.get("/history?q=a").headers["location"] == "/login?next=%2Fhistory%3Fq%3Da"
        assert [client.get(path).status_code for path in ("/login", "/static/base.css")] == [200, 200]
        assert client.post("/login", data={"name": "a" * 30_000}).status_code == 413


def test_roles(add_user, either_database):
    checker, other, reviewer, admin = (
        add_user(*each) for each in [("cy", "checker"), ("di", "checker"), ("Re", "reviewer"), ("ad", "admin")]
    )
    with app(accounts=True) as client:
        client.headers.update(checker)
        own, batch = f"/api/v1/checks/{check(client, TEXT)['check_id']}", upload(client, f"text\n{TEXT}\n")

        def statuses(verb, path, **more):
            return [client.request(verb, path, headers=each, **more).status_code for each in (other, reviewer, admin)]

        assert [
            len(client.get("/api/v1/checks?account=cy", headers=each).json()["results"]) for each in (other, reviewer)
        ] == [0, 1]
        assert client.get("/api/v1/checks/export", headers=other).text == ""
        assert statuses("GET", own) == [200, 200, 200]
        assert statuses("GET", f"/checks/{check(client, TEXT, private=True)['check_id']}") == [403, 200, 200]
        assert statuses("GET", "/api/v1/reviews/absent") == [403, 404, 404]
        assert statuses("GET", f"{batch}/results") == [404, 200, 200]
        assert statuses("GET", "/api/v1/queue") == statuses("GET", "/review") == [403, 200, 200]
        assert statuses("DELETE", "/api/v1/library/absent") == [403, 404, 404]
        assert statuses("DELETE", own) == [403, 403, 204]
        assert statuses("DELETE", batch) == [404, 403, 204]


def test_logins_and_tokens_end_when_told(add_user, run, monkeypatch, home):
    token = add_user("ada", "admin")
    with app(accounts=True) as client:
        assert [signed_in(client, *each)[1].status_code for each in [("ada", "wrong"), ("nobody",)]] == [401, 401]
        browser, response = signed_in(client, "ADA ", next="//news.example")
        assert (response.headers["location"], "HttpOnly" in response.headers["set-cookie"]) == ("/", True)
        cookie = {"Cookie": response.headers["set-cookie"].partition(";")[0]}
        assert client.post("/checks", data={"text": TEXT}, headers=cookie).status_code == 403
        assert browser.post("/checks", data={"text": TEXT}).status_code == 303
        stored = b"".join(file.read_bytes() for file in home.glob("factsieve.db*"))
        assert not [
            each for each in (PASSWORD, token["Authorization"][7:], cookie["Cookie"][-40:]) if each.encode() in stored
        ]

        browser.post("/logout")
        assert client.get("/api/v1/checks", headers=cookie).status_code == 401
        browser, _ = signed_in(client, "ada")
        monkeypatch.setattr("sys.stdin", io.StringIO("another long password\n"))
        run("user", "password", "ada")
        assert (browser.get("/api/v1/checks").status_code, client.get("/api/v1/checks", headers=token).status_code) == (
            401,
            200,
        )
        run("user", "revoke", "ada")
        assert client.get("/api/v1/checks", headers=token).status_code == 401
        run("user", "disable", "ada")
        assert signed_in(client, "ada", "another long password")[1].status_code == 401
        assert run("user", "list").out == "ada\tadmin, disabled\n"


def test_guessing_passwords_is_slowed(add_user):
    add_user("ada", "admin")
    with app(accounts=True) as client:
        assert [signed_in(client, "ada", "wrong")[1].status_code for _ in range(11)] == [401] * 10 + [429]


def test_limits_on_size_and_rate():
    with app(max_upload_mb=1, requests_per_minute=3) as client:
        assert client.post("/api/v1/batches", files={"file": ("a.csv", b"a" * 1_200_000)}).status_code == 413
        assert client.post("/api/v1/checks", content=iter([b" " * 600_000] * 2)).status_code == 413
        answers = [client.get("/api/v1/checks") for _ in range(2)]
        assert [(each.status_code, each.headers.get("retry-after")) for each in answers] == [(200, None), (429, "60")]
        assert client.get("/healthz").status_code == 200
