"""RFC 6962's trees, against Certificate Transparency's public test vectors."""

import pytest

from delvelog.stores.proofs import merkle

LEAVES = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"]
ROOTS = [
    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
    "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
    "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
    "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
    "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
    "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
    "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
    "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
]
INCLUSIONS = {
    (0, 1): [],
    (0, 8): [
        "96a296d224f285c67bee93c30f8a309157f0daa35dc5b87e410b78630a09cfc7",
        "5f083f0a1a33ca076a95279832580db3e0ef4584bdff1f54c8a360f50de3031e",
        "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4",
    ],
    (5, 8): [
        "bc1a0643b12e4d2d7c77918f44e0f4f79a838b6cf9ec5b5c283e1f4d88599e6b",
        "ca854ea128ed050b41b35ffc1b87b8eb2bde461e9e3b5596ece6b9d5975a0ae0",
        ROOTS[4],
    ],
    (2, 3): [ROOTS[2]],
}
CONSISTENCIES = {
    (1, 1): [],
    (1, 8): INCLUSIONS[0, 8],
    (3, 8): [
        "0298d122906dcfc10892cb53a73992fc5b9f493ea4c9badb27b791b4127a7fe7",
        "07506a85fd9dd2f120eb694f86011e5bb4662e5c415a62917033d4a9624487e7",
        ROOTS[2],
        "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4",
    ],
}


def leaf(index):
    return merkle.leaf_hash(bytes.fromhex(LEAVES[index]))


def root(size):
    return bytes.fromhex(ROOTS[size])


def hashes(span):
    return leaf(span[0]) if span[1] - span[0] == 1 else merkle.node_hash(*map(hashes, merkle.halves(span)))


def test_a_growing_tree_has_the_published_roots():
    tree = merkle.Peaks()
    for size in range(8):
        assert tree.root() == root(size)
        tree = merkle.Peaks(tree.peaks)
        assert all(hashes(span) == filled for span, filled in tree.add(leaf(size)).items())
    assert tree.root() == root(8)


@pytest.mark.parametrize(("index", "size"), INCLUSIONS)
def test_inclusion_proofs_are_the_published_ones(index, size):
    assert [each.hex() for each in merkle.prove_inclusion(index, size, hashes)] == INCLUSIONS[index, size]


@pytest.mark.parametrize(("old", "new"), CONSISTENCIES)
def test_consistency_proofs_are_the_published_ones(old, new):
    assert [each.hex() for each in merkle.prove_consistency(old, new, hashes)] == CONSISTENCIES[old, new]


@pytest.mark.parametrize("size", range(1, 9))
def test_an_inclusion_proof_fits_one_place(size):
    for index in range(size):
        proof = merkle.prove_inclusion(index, size, hashes)
        fits = [at for at in range(-1, 10) if merkle.check_inclusion(leaf(index), at, size, root(size), proof)]
        assert fits == [index]
        assert not merkle.check_inclusion(leaf(index), index, size, root(size), [*proof, root(size)])


@pytest.mark.parametrize("new", range(1, 9))
def test_a_consistency_proof_fits_one_pair_of_trees(new):
    for old in range(1, new):
        proof = merkle.prove_consistency(old, new, hashes)
        assert [size for size in range(9) if merkle.check_consistency(size, root(size), new, root(new), proof)] == [old]
        assert not merkle.check_consistency(old, root(old - 1), new, root(new), proof)
        assert not merkle.check_consistency(old, root(old), new, root(new), proof[:-1])


def test_trees_of_one_size_are_consistent_only_if_they_are_the_same():
    assert merkle.check_consistency(5, root(5), 5, root(5), [])
    assert not merkle.check_consistency(5, root(5), 5, root(6), [])
    assert merkle.check_consistency(0, root(0), 5, root(5), [])
