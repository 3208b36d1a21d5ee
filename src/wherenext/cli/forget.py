from typing import Annotated

from typer import Option

from wherenext.cli.options import ModelFile, OwnClass, SaveAs
from wherenext.cli.output import check_model_target
from wherenext.cli.terminal import note, show
from wherenext.serve.options import log_beside


def forget(
    path: ModelFile,
    users: Annotated[list[str], Option("--user", "-u", metavar="ID", help="Whom; repeatable.")],
    output: SaveAs = None,
    own_class: OwnClass = None,
) -> None:
    """Remove all that a model holds of some users.

    What shared parameters learned from them goes only with the next fit.

    Example:
      wherenext forget city.wn --user 42
    """
    from wherenext.recommender import load

    if output:
        check_model_target(output)
    model = load(path, own_class)
    for user in users:
        if not model.knows(user):
            note(f"The model has no check-in of the user {user!r}.")
    removed = model.forget(users)
    model.save(output or path)
    if log_beside(path).exists():
        note("The log beside the model keeps their check-ins until DELETE /v1/users/ID.")
    show(f"Check-ins removed: {removed:,}. Saved as {output or path}.")
