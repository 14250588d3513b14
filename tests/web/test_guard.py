from moot.web.app import routes
from tests.support.decisions import debate, open_runs

START = {"kind": "debate", "question": "Which?"}


async def test_every_route_checks_the_token_the_host_and_the_origin(site, stage):
    id = (await debate(stage)).id
    calls = len(stage.calls)
    requests = [("POST", "/mcp"), ("GET", "/mcp"), ("GET", "/nowhere")] + [
        (method, route.path.format(id=id)) for route in routes() for method in route.methods
    ]
    assert ("POST", f"/runs/{id}/resume") in requests
    for method, path in requests:
        for client, headers, status in [
            (site.stranger, {}, 401),
            (site.stranger, {"Authorization": "Bearer wrong"}, 401),
            (site.owner, {"Host": "rebound.test"}, 403),
            (site.owner, {"Origin": "http://other.test"}, 403),
            (site.owner, {"Origin": "null"}, 403),
        ]:
            response = await client.request(method, path, headers=headers, data=START)
            assert response.status_code == status, (method, path, headers)
            assert "default-src 'none'" in response.headers["content-security-policy"]
    assert len(stage.calls) == calls


async def test_hosts(site):
    for host, status in {
        "localhost:9": 200,
        "[::1]:9": 200,
        "MOOT.test": 200,
        "localhost.other.test": 403,
        "other.test@localhost": 403,
        "localhost/x": 403,
        "[": 403,
    }.items():
        assert (await site.owner.get("/", headers={"Host": host})).status_code == status, host
    behind_tls = {"Host": "moot.test", "Origin": "https://moot.test"}
    assert (await site.owner.get("/", headers=behind_tls)).status_code == 200


async def test_the_token_in_the_address_becomes_a_cookie_for_the_page_alone(site):
    token, client = site.address.partition("=")[2], site.stranger
    assert (await client.get("/", params={"token": "wröng"})).status_code == 401
    assert (await client.post("/new", params={"token": token}, data=START)).status_code == 401
    assert (await client.get("/mcp", params={"token": token})).status_code == 401

    response = await client.get("/", params={"token": token, "q": "a b"})
    assert (response.status_code, response.headers["location"]) == (303, "/?q=a+b")
    assert "HttpOnly" in response.headers["set-cookie"] and token not in response.headers["set-cookie"]
    assert (await client.get("/")).status_code == 200
    assert (await client.post("/mcp", headers={"Origin": site.root})).status_code == 401
    assert (await client.post("/new", data=START)).status_code == 403
    assert open_runs().newest(1) == []
    assert (await client.post("/new", data=START, headers={"Origin": site.root})).status_code == 303
    elsewhere = await client.get(f"{site.root}//other.test", params={"token": token})
    assert elsewhere.headers["location"] == "/other.test"


async def test_large_bodies_are_refused(site):
    stated = await site.owner.post("/mcp", content=b"x" * 4_000_001)
    assert (stated.status_code, "limit of 4 MB" in stated.text) == (413, True)
    stated = await site.owner.post("/new", data=START, files={"files": ("big.txt", b"x" * 25_000_001)})
    assert (stated.status_code, "limit of 25 MB" in stated.text) == (413, True)

    async def upload():
        yield b'--b\r\nContent-Disposition: form-data; name="files"; filename="big.txt"\r\n\r\n'
        for _ in range(26):
            yield b"x" * 10**6

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert (await site.owner.post("/new", content=upload(), headers=headers)).status_code == 413


async def test_mcp_is_served_at_exactly_its_path(site):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    response = await site.owner.post(
        "/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        headers={"Accept": "application/json, text/event-stream"},
    )
    assert response.status_code == 200 and "serverInfo" in response.text
