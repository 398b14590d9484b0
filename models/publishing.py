"""Publishes a saved model on the Hugging Face Hub, with the Hub client's own login."""

from pathlib import Path

import huggingface_hub as hf
from huggingface_hub.errors import HfHubHTTPError

from unic.errors import UnicError
from unic.files import hub


def publish(folder: Path, repo: str, private: bool = True) -> str:
    """Make the repository's files those of `folder`, and return its URL.

    Files that this removes stay in the repository's history. That is one reason why the visibility
    of an existing repository is never changed from here.
    """
    repo, revision = hub.parse(repo)
    if revision:
        raise UnicError(f"A model is published as the latest revision. Leave out @{revision}.")
    with hub.explained(repo):
        if not hf.get_token():
            raise UnicError(
                f"You are not logged in to the Hugging Face Hub. To publish, {hub.LOG_IN}."
            )
        api = hf.HfApi()
        try:
            url = api.create_repo(repo, private=private, exist_ok=True)
            if bool(api.model_info(repo).private) != private:
                raise UnicError(
                    f"{repo} already exists and is {'public' if private else 'private'}, so "
                    f"nothing was sent. Choose another name, or change that at {url}/settings."
                )
            api.upload_folder(
                repo_id=repo,
                folder_path=folder,
                delete_patterns="*",
                commit_message="Publish with Unic",
            )
        except HfHubHTTPError as error:
            if error.response.status_code not in (401, 403):
                raise
            raise UnicError(
                f"Your login may not write to {repo}. Check the owner's name, and "
                f"{hub.LOG_IN} with a token that has write access."
            ) from error
    return str(url)
