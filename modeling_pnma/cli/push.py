"""`pnma push`: a checkpoint to the Hub."""

import argparse

from ..errors import PnmaError
from .models import load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repo", metavar="REPO", help="such as your-name/srl; it is created if need be")
    add("--model", required=True, help="a checkpoint's folder or Hub repo")
    add("--public", action="store_true", help="create a public repo, or use an empty public one (default: private)")
    add("--revision", metavar="BRANCH", help="the branch to commit to, created if need be (default: main)")
    add("--message", metavar="TEXT", help="the commit message")
    add("--replace-card", action="store_true", help="replace the repo's card even if it was edited")
    add("--with-text", action="store_true", help="also upload the sentences that --store-text kept")


def run(arguments: argparse.Namespace) -> None:
    from huggingface_hub.errors import HTTPError

    model = load_model(arguments.model, "cpu")
    options = {name: getattr(arguments, name) for name in ("revision", "replace_card", "with_text")}
    options["private"] = False if arguments.public else None
    try:
        print(model.push_to_hub(arguments.repo, commit_message=arguments.message, **options))
    except (HTTPError, ValueError) as error:
        raise PnmaError(f"cannot push to {arguments.repo}: {error}") from None
