"""Downloading the images that rows name."""

import ipaddress
import socket
import time
from collections import Counter
from functools import cached_property
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from workspace import limits
from workspace.sources.image_names import MissingImageError

ATTEMPTS = 3
REDIRECTS = 5
# After this many failed connections in a row a host counts as down, so that its other images fail at once.
HOST_FAILURES = 12


class _TransientError(MissingImageError):
    pass


class Downloader:
    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._failures: Counter[str] = Counter()

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client(timeout=httpx.Timeout(20, connect=5), headers={"Accept-Encoding": "identity"})

    def read(self, url: str) -> bytes:
        retrying = Retrying(
            retry=retry_if_exception_type(_TransientError),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_random_exponential(0.5),
            reraise=True,
        )
        try:
            return retrying(self._fetch, url)
        except (httpx.InvalidURL, httpx.HTTPError, ValueError) as error:
            raise MissingImageError(f"has an address that cannot be fetched ({error})") from error

    def _fetch(self, address: str) -> bytes:
        host = urlsplit(address).netloc
        if self._failures[host] >= HOST_FAILURES:
            raise MissingImageError("was not downloaded, since its host does not answer")
        url, deadline = httpx.URL(address), time.monotonic() + limits.DOWNLOAD_SECONDS
        try:
            for _ in range(REDIRECTS + 1):
                response = self._client.send(self._request(url), stream=True)
                self._failures[host] = 0
                try:
                    if not response.has_redirect_location:
                        return _body(response, deadline)
                finally:
                    response.close()
                url = url.join(response.headers["Location"])
        except (httpx.TransportError, socket.gaierror) as error:
            self._failures[host] += 1
            raise _TransientError(f"could not be downloaded ({error or type(error).__name__})") from error
        raise MissingImageError(f"redirects more than {REDIRECTS} times")

    def _request(self, url: httpx.URL) -> httpx.Request:
        if url.scheme not in ("http", "https"):
            raise MissingImageError("redirects to something other than a web address")
        if self._allow_private:
            return self._client.build_request("GET", url)
        host = url.raw_host.decode()
        addresses = [str(info[4][0]) for info in sorted(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))]
        if not all(map(is_public, addresses)):
            raise MissingImageError("is at a private address; pass --allow-private-urls to fetch it")
        if url.scheme in getproxies():
            return self._client.build_request("GET", url)
        # Connect to the address that was checked: a second look-up could give another.
        return self._client.build_request(
            "GET",
            url.copy_with(host=addresses[0]),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": host},
        )


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_global and not parsed.is_multicast


def _body(response: httpx.Response, deadline: float) -> bytes:
    if response.status_code != httpx.codes.OK:
        transient = response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error
        raise (_TransientError if transient else MissingImageError)(f"was answered with HTTP {response.status_code}")
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > limits.IMAGE_BYTES:
            raise MissingImageError(f"is larger than the limit of {limits.IMAGE_BYTES // limits.MEBIBYTE} MiB")
        if time.monotonic() > deadline:
            raise MissingImageError(f"took more than {limits.DOWNLOAD_SECONDS} seconds to download")
    return bytes(body)
