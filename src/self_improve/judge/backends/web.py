"""One JSON request, tried again on the faults that the APIs document as passing."""

from __future__ import annotations

import json
import threading
import time
import urllib.request
from concurrent.futures import Future, wait
from typing import Any

import httpx

from self_improve.judge.question import NoAnswer, Unfinished

_TRIES = 3
_LARGEST = 1_000_000


def request(url: str, headers: dict[str, str], body: dict[str, Any] | None, seconds: float) -> Any:
    """In a thread that may be left behind, since httpx puts no time limit on the greeting of a SOCKS proxy."""
    result = Future[Any]()

    def fetch() -> None:
        try:
            result.set_result(_tried(url, headers, body, seconds))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    if not wait([result], seconds + 1).done:
        raise NoAnswer(f"{url} could not be reached within {seconds:.0f} s")
    return result.result()


def _tried(url: str, headers: dict[str, str], body: dict[str, Any] | None, seconds: float) -> Any:
    deadline = time.monotonic() + seconds
    for attempt in range(1, _TRIES + 1):
        pause = 0.25 * 2**attempt
        try:
            response, content = _once(url, headers, body, deadline)
            if response.is_success:
                return json.loads(content)
            fault = f"{url} answered {response.status_code}: {content[:200].decode(errors='replace')}"
            if not _is_passing(response, content):
                break
            pause = _retry_after(response) or pause
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise Unfinished(f"{url} did not answer within {seconds:.0f} s") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            raise NoAnswer(f"{url} is no valid address, or the key is malformed") from None
        except httpx.HTTPError as error:
            fault = f"{url} could not be reached: {error}"
        except (ValueError, RecursionError):
            raise NoAnswer(f"{url} did not answer with JSON") from None
        if attempt == _TRIES or time.monotonic() + pause >= deadline:
            break
        time.sleep(pause)
    raise NoAnswer(fault)


def _once(url: str, headers: dict[str, str], body: object, deadline: float) -> tuple[httpx.Response, bytes]:
    content, method, timeout = b"", "POST" if body else "GET", deadline - time.monotonic()
    client = httpx.Client(transport=_transport(httpx.URL(url)))
    with client, client.stream(method, url, headers=headers, json=body, timeout=timeout) as response:
        for chunk in response.iter_bytes():
            content += chunk
            if time.monotonic() > deadline or len(content) > _LARGEST:  # httpx times each read, not the whole reply.
                raise httpx.ReadTimeout("the reply does not end")
    return response, content


def _transport(url: httpx.URL) -> httpx.HTTPTransport:
    """The standard library picks the proxy, since httpx fails on an IPv6 address in NO_PROXY."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or url.host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(url.netloc.decode()):
        return httpx.HTTPTransport()
    try:
        return httpx.HTTPTransport(proxy=proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx.InvalidURL):
        raise NoAnswer("the proxy in HTTPS_PROXY or ALL_PROXY is no http, https or socks5 address") from None


def _is_passing(response: httpx.Response, content: bytes) -> bool:
    told = response.headers.get("x-should-retry")
    if told in ("true", "false"):
        return bool(told == "true")
    is_limited = response.status_code == 429 and b"insufficient_quota" not in content
    return is_limited or response.status_code in (408, 409) or response.status_code >= 500


def _retry_after(response: httpx.Response) -> float:
    try:
        return max(0.0, float(response.headers.get("retry-after", 0)))
    except ValueError:
        return 0
