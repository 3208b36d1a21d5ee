from fastapi import FastAPI, Response

from wherenext.errors import InputError
from wherenext.serve import answers, bodies, entries
from wherenext.serve.answers import as_json, problems
from wherenext.serve.routes.users import UserPath, user_in
from wherenext.serve.writer import Writer


def add_routes(app: FastAPI, writer: Writer) -> None:
    @app.post("/v1/checkins", response_model=answers.CheckinReceipt, responses=problems(503))
    async def add_checkins(batch: bodies.Checkins) -> Response:
        """Store all or none. `stored` counts those that the log did not hold yet."""
        stored = 0
        if rows := [vars(row) for row in batch.checkins]:
            stored = await writer.write(
                lambda model: entries.of_checkins(model.read_checkins(rows))
            )
        return as_json({"received": len(rows), "stored": stored})

    @app.put("/v1/places", response_model=answers.Receipt, responses=problems(503))
    async def update_places(batch: bodies.Places) -> Response:
        """Add, correct or close places."""
        if rows := [vars(row) for row in batch.places]:
            await writer.write(lambda model: entries.of_places(model.read_places(rows)))
        return as_json({"received": len(rows)})

    @app.delete("/v1/users/{id:path}", status_code=204, responses=problems(404, 503))
    async def forget_user(id: UserPath) -> None:
        """Remove a user for good. It is noted even if unknown, as an older file may hold them."""
        if id.endswith("/checkins"):  # GET takes this path for a user's history, not for an id
            raise InputError("To delete a user and their history, leave /checkins off the path.")
        deletion = entries.of_deletion(user_in(id))
        await writer.write(lambda _: [deletion])
