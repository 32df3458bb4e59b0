import os
import subprocess


def git(folder, *arguments):
    """Runs git as a user with no configuration of their own."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(
        ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments],
        env=variables | {"GIT_CONFIG_GLOBAL": os.devnull},
        check=True,
        capture_output=True,
        text=True,
    ).stdout.strip()


def commit_all(folder, subject="Add the factory"):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", subject)
