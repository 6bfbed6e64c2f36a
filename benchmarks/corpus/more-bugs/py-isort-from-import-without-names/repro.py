import isort

out = isort.code("import sys\nimport os\nfrom typing import (\n    # Any,\n)\n")
assert out.startswith("import os\nimport sys\n"), out
