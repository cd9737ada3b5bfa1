"""Stored results in, pages out. docs/site.md describes the site."""

from arena.site.folder import check_folder
from arena.site.memory import remember
from arena.site.options import SiteChoices, SiteOptions
from arena.site.publishing import Published, publish

__all__ = ["Published", "SiteChoices", "SiteOptions", "check_folder", "publish", "remember"]
