"""The rule alone. Nothing here connects: tests/deploy/company has the real proxy."""

import ssl
from pathlib import Path

import pytest
import trustme

from moot.teamfile.paths import TeamPaths
from moot_core.http import network
from moot_core.http.proxies import Proxies, Proxy, ProxySettingError
from moot_core.http.proxy_failures import in_response

PROXY = Proxy("HTTP_PROXY", "http://proxy.test:3128")


def is_proxied(host, no_proxy="", port=None):
    return bool(Proxies({"HTTPS_PROXY": "proxy.test:3128", "NO_PROXY": no_proxy}).choose("https", host, port))


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.", "a.localhost", "127.0.0.9", "127.1", "::1", "::ffff:7f00:1", "0.0.0.0"]
)
def test_this_machine_is_never_proxied(host):
    assert not is_proxied(host)


@pytest.mark.parametrize(
    ("entry", "direct", "proxied"),
    [
        ("corp.test", "corp.test", "notcorp.test"),
        (".Corp.test", "a.b.corp.test.", "corp.test.example"),
        ("*.corp.test", "a.corp.test", "test"),
        ("https://corp.test/", "corp.test", "other.test"),
        ("code:443,docs:8700", "code", "docs"),
        ("10.0.0.0/8", "10.2.3.4", "11.2.3.4"),
        ("192.168.*.*", "192.168.4.4", "192.169.4.4"),
        ("10.0.0.1", "10.0.0.1", "110.0.0.1"),
        ("[fd00::1]:443", "fd00::1", "fd00::2"),
        ("fd00::/8", "fd00::1", "10.0.0.1"),
        (" a.test , ,b.test;c.test . ", "c.test", "d.test"),
        ("bücher.test", "xn--bcher-kva.test", "bucher.test"),
    ],
)
def test_no_proxy_as_people_write_it(entry, direct, proxied):
    assert (is_proxied(direct, entry), is_proxied(proxied, entry)) == (False, True)


def test_a_star_among_others_covers_every_host():
    assert not is_proxied("a.test", "localhost,*")


def test_lower_case_comes_first_and_an_empty_variable_is_unset():
    proxies = Proxies({"https_proxy": "a:1", "HTTPS_PROXY": "b:1", "http_proxy": "", "HTTP_PROXY": "c"})
    assert [proxies.for_scheme(scheme).url for scheme in ("https", "http")] == ["http://a:1", "http://c:80"]
    assert not Proxies({"HTTPS_PROXY": " ", "NO_PROXY": "a"})


@pytest.mark.parametrize("value", ["me:p@s#s/@proxy.test:3128", "HTTP://me:p%40s%23s%2F@proxy.test:3128/"])
def test_a_password_is_read_and_never_shown(value):
    proxy = Proxy.parse("HTTPS_PROXY", value)
    assert (proxy.url, proxy.login) == (PROXY.url, ("me", "p@s#s/"))
    assert "p@s" not in f"{proxy} {proxy!r}"


@pytest.mark.parametrize("value", ["socks5://me:secret@a:1", "http://me:secret@a:port", "http://me:secret", "a b"])
def test_a_wrong_proxy_is_not_quoted(value):
    with pytest.raises(ProxySettingError, match=r"^HTTPS_PROXY does not name") as failed:
        Proxy.parse("HTTPS_PROXY", value)
    assert "secret" not in str(failed.value)


@pytest.mark.parametrize(
    ("status", "headers", "may_have_arrived"),
    [
        (407, {}, False),
        (403, {"X-Squid-Error": "ERR_ACCESS_DENIED 0"}, False),
        (503, {"X-Squid-Error": "ERR_CONNECT_FAIL 111"}, False),
        (502, {"X-Squid-Error": "ERR_ZERO_SIZE_OBJECT 0"}, True),
        (503, {"Proxy-Status": "gateway; error=connection_timeout", "Via": "1.1 proxy"}, True),
        (401, {"Proxy-Status": "gateway; error=http_request_denied"}, None),
        (503, {}, True),
        (503, {"Retry-After": "1"}, None),
        (503, {"Via": "1.1 proxy"}, None),
        (403, {}, None),
    ],
)
def test_whose_response_it_is(status, headers, may_have_arrived):
    failure = in_response(PROXY, "a.test", status, "", headers)
    assert (failure and failure.may_have_arrived) is may_have_arrived


def test_an_authority_adds_to_the_public_ones_here_and_in_programs(tmp_path):
    trustme.CA().cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    environment = {"SSL_CERT_FILE": str(ca)}
    public = len(network.of({}).context.get_ca_certs())
    passed_on = network.for_programs(environment, tmp_path / "cache")
    contexts = [
        network.of(environment).context,
        ssl.create_default_context(cafile=passed_on["SSL_CERT_FILE"]),
        ssl.create_default_context(cafile=passed_on["NODE_EXTRA_CA_CERTS"]),
    ]
    assert public > 10
    assert [len(context.get_ca_certs()) for context in contexts] == [public + 1] * 3


def test_programs_keep_loopback_out_of_the_proxy():
    environment = {
        "HTTP_PROXY": "proxy.test:3128",
        "HTTPS_PROXY": "me:p@ss@proxy.test:1",
        "no_proxy": "a b",
        "KEY": "k",
    }
    expected = {"HTTP_PROXY": PROXY.url} | dict.fromkeys(("NO_PROXY", "no_proxy"), "a,b,localhost,127.0.0.1,::1")
    assert network.for_programs(environment, with_passwords=False) == expected
    assert network.for_programs(environment) == expected | {"HTTPS_PROXY": "http://me:p%40ss@proxy.test:1"}
    assert network.for_programs({"KEY": "k"}) == {}


def test_the_environment_wins_over_the_env_file_in_either_case(tmp_path, monkeypatch):
    for name in network.VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTPS_PROXY", "shell:1")
    (tmp_path / ".env").write_text("https_proxy=file:1\nSSL_CERT_FILE=certs/ca.pem\n")
    rule = network.of(TeamPaths.of(tmp_path / "moot.yaml", tmp_path).environment)
    assert (rule.proxies.for_scheme("https").url, Path(rule.authority_file)) == (
        "http://shell:1",
        tmp_path / "certs/ca.pem",
    )
