"""Which addresses a stranger's link may lead to."""

import ipaddress
import socket
from collections.abc import Callable, Sequence

Resolver = Callable[[str], Sequence[str]]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ipaddress.ip_network("::/96")


class StrangersLink(str):
    """A link that someone else chose, which may not lead to a private address."""


def is_link(source: object) -> bool:
    return isinstance(source, str) and source[:8].lower().startswith(("http://", "https://"))


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_public(written: str) -> bool:
    address = ipaddress.ip_address(written)
    if isinstance(address, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        embedded = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        carried = embedded if address in _NAT64 or address in _IPV4_COMPATIBLE else None
        if inner := address.ipv4_mapped or address.sixtofour or carried:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast
