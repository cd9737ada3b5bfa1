"""Entries, packed as people pack them."""

import io
import json
import stat
import tarfile
import zipfile

from tests.desk import FIRST_LEGAL

STEAL_ONLY = f"GAMES = ['steal-the-pile']\n{FIRST_LEGAL}"
BROKEN = "def choose(view)\n"


def bot(mark):
    return f"# {mark}\n{STEAL_ONLY}"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def tarred(files, mode="w:gz"):
    """A value is a file's content, or a member's type and its link's target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                member.type, member.linkname = content
                archive.addfile(member)
            else:
                content = content.encode() if isinstance(content, str) else content
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "My bot"}, *code]})
