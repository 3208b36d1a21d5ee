from time import thread_time

from fastapi import FastAPI, Response
from fastapi.concurrency import run_in_threadpool

from wherenext.serve import answers, bodies
from wherenext.serve.answers import as_json
from wherenext.serve.service import Service

_QUICK_SECONDS = 0.01


def add_routes(app: FastAPI, service: Service) -> None:
    was_quick = True

    def answer(query: bodies.Query) -> Response:
        nonlocal was_quick
        start = thread_time()
        places = service.model.recommend(**query.stated()).to_dicts()
        was_quick = thread_time() - start < _QUICK_SECONDS
        return as_json({"places": places})

    @app.post("/v1/recommend", response_model=answers.Recommendations)
    async def recommend(query: bodies.Query) -> Response:
        """The best places for a user, best first."""
        # Passing a quick query to a thread costs as much as answering it. One that may be slow, or
        # may have to wait for a change, must not hold up the event loop.
        if was_quick and not service.is_changing:
            return answer(query)
        return await run_in_threadpool(answer, query)

    @app.post("/v1/recommend-many", response_model=answers.Batch)
    def recommend_many(batch: bodies.Queries) -> Response:
        """Many answers from one state of the model. `query` is the number of the row's query."""
        found = service.model.recommend_many(batch.to_frame(), workers=1)  # others are waiting
        return as_json({"places": found.to_dicts()})

    @app.post("/v1/plan", response_model=answers.Steps)
    def plan(plan: bodies.Plan) -> Response:
        """Successive visits, each going on from the best place of the one before."""
        return as_json({"places": service.model.plan(**plan.stated()).to_dicts()})
