"""Who published an item."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from factsieve.types import Item, domain_of


def sites_of(items: Sequence[Item]) -> list[str | None]:
    """The registered domain of each item's url, so that a site's subdomains count as one."""
    from tld import get_fld

    hosts = [domain_of(item.url or "") for item in items]
    sites = {host: get_fld(host, fix_protocol=True, fail_silently=True) or host for host in set(hosts) if host}
    return [sites.get(host) for host in hosts]


def publishers_of(items: Sequence[Item]) -> list[str | None]:
    """Blind to case and spacing. An item that names none gets the one that its site's other items name, or its site."""
    names, sites = ["".join((item.publisher or "").casefold().split()) for item in items], sites_of(items)
    named_by_site: dict[str | None, Counter[str]] = defaultdict(Counter)
    for name, site in zip(names, sites, strict=True):
        if name and site:
            named_by_site[site][name] += 1
    usual = {site: named.most_common(1)[0][0] for site, named in named_by_site.items()}
    return [name or usual.get(site, site) for name, site in zip(names, sites, strict=True)]
