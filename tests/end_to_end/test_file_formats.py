"""Images and meshes in the formats that people hold, from the case file to the solid cells."""

import shutil

import numpy as np
import yaml
from PIL import Image
from runner import BUILD, ROOT, Started
from test_geometry import LABELS, box_with

ROCK = {"shape": "voxels", "file": "slices/", "solid": {"min": 3}}


def save_slices(folder, labels):
    (folder / "slices").mkdir(parents=True, exist_ok=True)
    for number, values in enumerate(labels, 8):
        Image.fromarray(values.astype("u2")).save(folder / f"slices/{number}.tif")


def test_each_rank_reads_its_slices_of_voxels_that_are_not_cubes(solve):
    coarse = LABELS[:3, :, :4]
    save_slices(solve.cwd, coarse.repeat(2, axis=1))
    run = solve(box_with({"rock": ROCK | {"spacing": [4, 0.5, 2]}}), ranks=2)
    assert np.array_equal(run.fields()["solid"] != 0, np.kron(coarse >= 3, np.ones((2, 1, 4))))


def test_ranks_must_read_the_same_slices(tmp_path):
    save_slices(tmp_path / "one", LABELS)
    (tmp_path / "one/case.yaml").write_text(yaml.safe_dump(box_with({"rock": ROCK})))
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    first, second = (
        ["-n", "1", BUILD / "bin/lbm-solve", f"{name}/case.yaml", "--dry-run"]
        for name in ("one", "two")
    )
    words = ["mpirun", "--oversubscribe", *first, ":", *second]
    Started(words, tmp_path).finish()
    shutil.copy(tmp_path / "two/slices/8.tif", tmp_path / "two/slices/13.tif")
    assert Started(words, tmp_path).finish(expect=2).stderr.count("different content") == 1
    (tmp_path / "two/slices/10.tif").unlink()
    assert Started(words, tmp_path).finish(expect=2).stderr.count("a slice is missing") == 1


def test_a_gzipped_obj_draws_as_its_stl_does(solve):
    def picture(name):
        file = str(ROOT / "tests/io/fixtures/meshes" / name)
        case = box_with({"part": {"shape": "mesh", "file": file, "translate": [5, 3, 0]}})
        return solve(case, "--dry-run", output=name).files("**/geometry.png")[0].read_bytes()

    assert picture("box.obj.gz") == picture("box.stl")
