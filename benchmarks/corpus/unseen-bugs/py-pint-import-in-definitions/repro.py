import tempfile
from pathlib import Path

import pint

with tempfile.TemporaryDirectory() as folder:
    release = Path(folder, "v2")
    release.mkdir()
    (release / "base.txt").write_text("meter = [length] = m\n")
    (release / "units.txt").write_text("@import base.txt\nlap = 400 * meter\n")
    current = Path(folder, "current")
    current.symlink_to(release)
    units = pint.UnitRegistry(current / "units.txt")

assert units.Quantity(2, "lap").to("meter").magnitude == 800
