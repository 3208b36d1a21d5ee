from collections import Counter
from datetime import timedelta

import polars as pl
import pytest
from support.exams import Alphabetical, stock, values, visits

import wherenext as wn
from wherenext.evaluation import compare, with_parts
from wherenext.evaluation.exam import make_exam
from wherenext.evaluation.protocol import PROTOCOLS, Protocol
from wherenext.evaluation.splits import split

CITY = wn.generate_city(40, 80, 1500)
ROWS = CITY.to_frame()


def parts(name, seed=0, **options):
    return split(ROWS, Protocol.of(name, options), seed)


def questions(checkins, name, **options):
    return make_exam(checkins, Protocol.of(name, options), options.get("seed", 0)).questions


def without_costs(figures):
    return figures.filter(pl.col("subset") != "cost")


def test_replay_cuts_once_in_time():
    assert parts("replay")["part"].to_list() == ["train"] * 1200 + ["val"] * 150 + ["test"] * 150
    assert parts("replay", part="val").equals(parts("replay").head(1350))


def test_sts_trains_on_the_start_of_each_history():
    for _, rows in parts("sts").group_by("user"):
        trained = max(1, rows.height * 7 // 10)
        assert rows["part"].to_list() == ["train"] * trained + ["test"] * (rows.height - trained)


def test_slots_holds_out_whole_places_of_each_user():
    rows = parts("slots")
    assert rows.n_unique(["user", "place"]) == rows.n_unique(["user", "place", "part"])
    for _, pairs in rows.unique(["user", "place"]).group_by("user"):
        assert (pairs["part"] == "test").sum() == pairs.height * 3 // 10
    assert rows.equals(parts("slots"))
    assert not rows.equals(parts("slots", seed=1))


@pytest.mark.parametrize("name", ["sts", "slots"])
def test_validation_comes_out_of_training(name):
    again = parts(name, part="val")
    assert again.drop("part").equals(parts(name).filter(part="train").drop("part"))
    assert set(again["part"]) == {"train", "val"}


def test_trajectory_equals_a_plain_loop():
    rows = ROWS.select("user", "place", "utc", "time").rows()
    for column in (1, 0):
        counts = Counter(row[column] for row in rows)
        rows = [row for row in rows if counts[row[column]] >= 10]
    train = [row for number, row in enumerate(rows) if number < 0.8 * len(rows)]
    test = [row for number, row in enumerate(rows) if number >= 0.9 * len(rows)]
    expected = []
    for number, (user, place, utc, time) in enumerate(test):
        goes_on = any(u == user and t - utc <= timedelta(1) for u, _, t, _ in test[number + 1 :])
        if not goes_on and user in {r[0] for r in train} and place in {r[1] for r in train}:
            expected.append((user, time, [place]))
    assert questions(CITY, "trajectory").select("user", "at", "truth").rows() == expected
    assert 0 < questions(CITY, "trajectory", min_trajectory=2).height < len(expected)


def test_discovery_asks_about_first_visits_to_eligible_places():
    checkins = visits(
        *stock("abch"),
        *[("other", place, 1 + step / 9, "train") for step, place in enumerate("abh")],
        ("u", "a", 2, "train"),
        *[("u", place, 3 + step, "test") for step, place in enumerate("abchz")],
        ("v", "a", 10, "test"),  # nothing is known of v yet
        ("v", "c", 11, "test"),  # by now c has two visitors
        homes="h",
    )
    asked = questions(checkins, "replay", new_only=True)
    assert asked.select("user", "truth").rows() == [("u", ["b"]), ("v", ["c"])]
    assert values(wn.evaluate(checkins, Alphabetical, new_only=True))["mrr"] == (1 + 1 / 2) / 2
    assert questions(checkins, "replay", strangers=False).height == 6


def test_sts_sets_out_from_a_place_that_training_lacks_and_never_offers_it():
    origins = []

    class Stays(wn.Scorer):
        def score(self, query, eligible):
            origins.append(self.history.places.ids.texts[query.place])
            return wn.Scores(1.0 * (pl.arange(0, self.history.n_places, eager=True) == query.place))

    later = [("guide", place, 1 + step, "test") for step, place in enumerate("zzaa")]
    figures = wn.evaluate(visits(*stock("ab"), *later), Stays, "sts", rivals=False)
    assert origins == ["b", "z", "z", "a", "b"]
    assert values(figures, "unknown place")["mrr"] == 0


def test_a_cap_is_a_seeded_draw():
    every = questions(CITY, "replay").rows()
    some = questions(CITY, "replay", max_questions=20).rows()
    assert len(some) == 20
    assert some == [row for row in every if row in some]
    assert some != questions(CITY, "replay", max_questions=20, seed=1).rows()


def test_the_users_own_split_and_questions():
    whole = with_parts(CITY.with_rows(ROWS[:1000]), test=ROWS[1000:])
    assert questions(whole, "replay").height == 500
    assert questions(whole, "replay", part="val").height == 200
    chosen = whole.with_rows(whole.rows.with_columns(ask=pl.int_range(pl.len()) % 100 == 0))
    assert questions(chosen, "trajectory")["at"].to_list() == ROWS["time"][1000::100].to_list()
    with pytest.raises(wn.InputError, match="10 check-ins are in more than one part"):
        with_parts(CITY.with_rows(ROWS[:1010]), test=CITY.with_rows(ROWS[1000:]))


@pytest.mark.parametrize("name", PROTOCOLS)
def test_workers_change_nothing_and_metrics_are_shares(name):
    one, two = (
        without_costs(wn.evaluate(CITY, [], name, workers=workers, max_questions=40, repeats=2))
        for workers in (1, 2)
    )
    assert one.equals(two)
    assert one["model"].unique(maintain_order=True).to_list() == ["popular", "own-visits"]
    assert one.filter(pl.col("metric") != "questions")["value"].is_between(0, 1).all()


def test_repeats_average_over_seeds():
    def recall(**options):
        return values(wn.evaluate(CITY, "popular", "slots", rivals=False, **options))["rec@10"]

    singles = [recall(repeats=1, seed=seed) for seed in range(5)]
    assert len(set(singles)) == 5
    assert recall() == pytest.approx(sum(singles) / 5)


def test_slots_asks_for_as_many_places_as_its_longest_list():
    assert [Protocol.of("slots", {"ks": [5, k]}).depth for k in (10, 200)] == [10, 200]


def test_a_private_category_may_have_a_comma():
    rules = Protocol.of("replay", {"private_categories": "Arts, Crafts"}).rules
    assert rules.private_categories == ("Arts, Crafts",)


def test_history_subsets_share_out_the_questions():
    figures = wn.evaluate(CITY, "popular", by_history=True, rivals=False)
    sizes = figures.filter(pl.col("subset").str.ends_with("places"), metric="questions")
    assert sizes.height > 1
    assert sizes["value"].sum() + values(figures, "unknown user").get("questions", 0) == 150


def test_the_record_names_protocol_seed_data_and_settings():
    results = compare(CITY, ("sts", {"root": 6}), "sts", seed=3, max_questions=5)
    text = " ".join(results.describe())
    for fact in ("Protocol sts", "seed 3", "max_questions=5", "1,500 check-ins", "root=6"):
        assert fact in text
    assert "from after some questions" in text
    other = compare(CITY.with_rows(ROWS[1:]), [], max_questions=5)
    assert other.data["sha256"] != results.data["sha256"]
    assert not other.notes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"protocol": "slot"}, "Did you mean 'slots'"),
        ({"models": "poplar"}, "Did you mean 'popular'"),
        ({"models": ("sts", {"rot": 1})}, "Did you mean 'root'"),
        ({"models": ["sts", "sts"]}, "named twice"),
        ({"models": [], "rivals": False}, "at least one"),
        ({"max_question": 3}, "Did you mean 'max_questions'"),
        ({"max_questions": 0}, "max_questions"),
        ({"name": "slots"}, "protocol="),
        ({"part": "train"}, "part"),
        ({"ks": [101]}, "depth"),
        ({"slot_hours": 2}, "option of slots"),
        ({"protocol": "slots", "slot_hours": 5}, "slot_hours"),
        ({"against": "nobody"}, "compare against"),
        ({"checkins": CITY.with_rows(ROWS.head(4))}, "no question"),
        ({"checkins": CITY.with_rows(ROWS.head(4)), "protocol": "slots"}, "5 places"),
        ({"checkins": CITY.with_rows(ROWS.with_columns(part=pl.lit("tst")))}, "mean 'test'"),
        ({"checkins": CITY.with_rows(ROWS.with_columns(part=pl.lit("test")))}, "training part"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(wn.InputError, match=message):
        wn.evaluate(**{"checkins": CITY, "models": "popular"} | arguments)
