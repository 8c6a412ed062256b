"""The folders that stand for what users have stored. Nothing in them is ever written again.

At a release, add its goldens here, with the digest that `python -m tests.goldens.released FOLDER` prints.
"""

import sys
from hashlib import sha256
from pathlib import Path

TESTS = Path(__file__).parents[1]
RELEASED = {
    TESTS / "goldens" / "rules-1": "dcdcf63b383db92d",
    TESTS / "goldens" / "rules-2": "c1a22a1c19c2e1e6",
    TESTS / "goldens" / "rules-3": "2bd1a70906883071",
    TESTS / "release_1" / "stored": "3a95278ec24e787b",
    TESTS / "release_2" / "stored": "5b31826500d3d52a",
}


def digest_of(folder):
    digest = sha256()
    for path in sorted(folder.glob("[!.]*")):
        digest.update(path.name.encode() + sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    print(digest_of(Path(sys.argv[1])))
