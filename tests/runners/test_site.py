import http.client
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from skill_bench.errors import BenchError
from skill_bench.runners.site import serving

PAGES = {
    "index.html": "home",
    "pricing.html": "pricing",
    "blog/index.html": "blog",
    "blog/post-1.html": "post",
    "café menu.html": "menu",
    "robots.txt": "robots",
    "img/logo.svg": "logo",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "evals.json").write_text("the key", encoding="utf-8")
    (tmp_path / "site.html").write_text("the key", encoding="utf-8")
    for name, text in PAGES.items():
        path = tmp_path / "site" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return tmp_path / "site"


def fetch(url, path, method="GET"):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=10)
    try:
        connection.request(method, path)
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers
    finally:
        connection.close()


def test_clean_urls(folder):
    wanted = {
        "/": "home",
        "/pricing": "pricing",
        "//pricing/?plan=team": "pricing",
        "/pricing.html": "pricing",
        "/blog": "blog",
        "/blog/post-1": "post",
        "/caf%C3%A9%20menu": "menu",
    }
    with serving(folder) as url:
        assert url.startswith("http://127.0.0.1:")
        assert {path: fetch(url, path)[:2] for path in wanted} == {path: (200, text) for path, text in wanted.items()}


def test_nothing_else_is_served(folder):
    paths = ["/faq", "/img", "/../evals.json", "/%2e%2e/evals.json", "/..%5cevals.json", "/%00", "/" + "a" * 5000]
    with serving(folder) as url:
        assert {fetch(url, path)[:2] for path in paths} == {(404, "Not found\n")}


def test_a_link_out_of_the_site_is_absent(folder):
    try:
        (folder / "key.json").symlink_to(folder.parent / "evals.json")
    except OSError:
        pytest.skip("this account may not make links")
    with serving(folder) as url:
        assert fetch(url, "/key.json")[0] == 404


def test_the_sites_own_404_page_keeps_its_status(folder):
    (folder / "404.html").write_text("lost", encoding="utf-8")
    with serving(folder) as url:
        assert fetch(url, "/faq")[:2] == (404, "lost")


def test_head_gives_type_and_length(folder):
    with serving(folder) as url:
        status, body, headers = fetch(url, "/img/logo.svg", "HEAD")
    assert (status, body, headers["Content-Type"], headers["Content-Length"]) == (200, "", "image/svg+xml", "4")


def test_many_crawlers_at_once(folder):
    with serving(folder) as url, ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda _: fetch(url, "/")[1], range(64))) == {"home"}


def test_a_port_is_refused_while_taken_and_free_afterwards(folder):
    with serving(folder) as url:
        port = urlsplit(url).port
        fetch(url, "/")
        with pytest.raises(BenchError, match="another port"), serving(folder, port):
            pass
    with serving(folder, port) as again:
        assert again == url


def test_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(BenchError, match="not a folder"), serving(tmp_path / "nowhere"):
        pass
