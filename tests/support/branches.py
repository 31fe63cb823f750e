"""Repositories with a base commit on `main` and a branch, `work`, for the change."""

from support.overlays import ORDER_MODEL
from support.sample import FLAT_SHOP, SHOP
from support.workflows import workflow_files, workflow_of_checks


def new_branch(repo, *files):
    """Write each set of files over the one before, commit them as the base, and switch to the branch."""
    for each in files:
        repo.write(each)
    repo.commit("base").git("switch", "-qc", "work")
    return repo


def with_checks(repo, *gates, base=None, config="", workflow_keys="", project=SHOP):
    """A branch of the sample project, whose workflow runs only these checks. `base` is laid over the project."""
    workflow = workflow_of_checks(*gates, config=config, workflow_keys=workflow_keys)
    return new_branch(repo, project, workflow, base or {})


def with_order_model(repo, *gates, **options):
    """As `with_checks`, for the checks that compare a spec or a doc with the domain's types."""
    return with_checks(repo, *gates, project=FLAT_SHOP | ORDER_MODEL, **options)


def with_workflow(repo, workflow, start=True):
    """A branch of the sample project with this workflow and no layers. The workflow's commands may write *.log."""
    new_branch(repo, SHOP, workflow_files(workflow, "layers: {}\n"), {".gitignore": "*.log\n"})
    if start:
        result = repo.run("start", "work")
        assert result.code == 0, result
    return repo


def merge_into_main(repo):
    """Everything so far becomes part of the base."""
    repo.commit().git("branch", "-f", "main")


def ci(repo, files=None, *arguments, **options):
    """Commit everything, with these files, and judge the branch against `main`."""
    return repo.write(files or {}).commit().json("ci", "--base", "main", *arguments, **options)
