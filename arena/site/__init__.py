"""Stored results in, pages out. docs/site.md describes the site."""

from arena.site.folder import check_folder
from arena.site.options import SiteOptions
from arena.site.publishing import publish

__all__ = ["SiteOptions", "check_folder", "publish"]
