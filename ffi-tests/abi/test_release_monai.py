"""What releases stored and promised in medvox.monai. Only these tests of the gate need torch and MONAI."""

import samples
import samples_monai
import signatures
from releases import check_names, check_pickle, each_pickle, each_release, stored


@each_pickle("monai")
def test_a_pickle_opens_and_works(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.write_scans()
    check_pickle(file, samples_monai)


@each_release
def test_pickled_classes_and_functions_open(release):
    check_names(release / "monai-names.pickle")


@each_release
def test_signatures(release):
    assert not list(signatures.breaks(stored(release / "monai-signatures.json"), signatures.describe("medvox.monai")))
