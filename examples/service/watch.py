"""A client that keeps a copy of its view, as a browser would. It is sent the view once, and then only patches."""

import argparse
import json
import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import httpx
import jsonpatch
from client import server_sent


def views(client: httpx.Client) -> Iterator[dict[str, Any]]:
    view: dict[str, Any] = {}
    with client.stream("GET", "/patches") as response:
        for fields in server_sent(response.raise_for_status()):
            data = json.loads(fields["data"])
            view = data if fields["event"] == "view" else jsonpatch.apply_patch(view, data)
            yield view


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print the party's health as it changes, for $DELVELOG_TOKEN.")
    parser.add_argument("url", help="the session's, which ends in /sessions/NAME")
    parser.add_argument("--count", type=int, help="stop after so many views")
    given, headers = parser.parse_args(), {"Authorization": f"Bearer {os.environ.get('DELVELOG_TOKEN')}"}
    with httpx.Client(base_url=given.url, headers=headers, timeout=60) as client:
        for view in islice(views(client), given.count):
            print(view["mode"], ascii({each["name"]: each["current_hp"] for each in view["party"]}), flush=True)
