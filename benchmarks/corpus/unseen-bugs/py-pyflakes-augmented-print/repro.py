from pyflakes.api import check

source = """
def count_jobs(jobs):
    return len(jobs)


print += count_jobs([])
"""

assert check(source, "jobs.py") == 0
