import polars as pl
import pytest
from support.exams import values

import wherenext as wn
from wherenext.evaluation import compare, kept, study, with_parts
from wherenext.evaluation.studies.declared import STUDIES
from wherenext.evaluation.studies.running import plan
from wherenext.models.registry import MODELS

CITY = wn.generate_city(30, 60, 1000)
QUICK = {"max_questions": 30, "repeats": 1, "workers": 1}


@pytest.fixture
def performed(monkeypatch):
    """The labels of the runs that were not found kept."""
    labels, perform = [], kept.perform
    monkeypatch.setattr(kept, "perform", lambda r: labels.append(r.contender.label) or perform(r))
    return labels


def test_there_are_nine_and_each_names_real_models_and_settings():
    assert len(STUDIES) == 9
    for name in STUDIES:
        experiments, _ = plan(name, None, None, {}, {})
        assert all(experiment.models for experiment in experiments)
    assert all(MODELS.keys() <= one.models.keys() for one in STUDIES["compare"].experiments)


def test_a_given_split_cannot_be_varied():
    given = with_parts(CITY.with_rows(CITY.rows[:900]), test=CITY.with_rows(CITY.rows[900:]))
    with pytest.raises(wn.InputError, match="has its own"):
        study("sparsity", given, models="popular", **QUICK)


def test_a_swept_setting_gives_what_evaluate_gives():
    table = study("fusion", CITY, **QUICK).to_frame().filter(subset="all", metric="rec@10")
    models = {"paper": ("orient", {"alpha": 0.6}), "low": ("orient", {"alpha": 0.1})}
    direct = wn.evaluate(CITY, models, "slots", against="paper", **QUICK)
    point = table.filter(model="orient", x=0.1).row(0, named=True)
    assert point["value"] == values(direct, model="low")["rec@10"]
    assert point["lead"] == values(direct, model="low minus paper")["rec@10"]
    assert table["x"].drop_nulls().sort().to_list() == [n / 10 for n in range(11)]
    assert table.filter(pl.col("x").is_null())["model"].to_list() == ["popular", "own-visits"]


def test_a_swept_option_reaches_the_protocol_and_the_model(monkeypatch, tmp_path):
    seen, perform = set(), kept.perform

    def spy(run):
        seen.add((run.exam.protocol.slot_hours, run.contender.settings.get("slot_hours")))
        return perform(run)

    monkeypatch.setattr(kept, "perform", spy)
    findings = study("slot-length", CITY, models=["orient"], keep=tmp_path, **QUICK)
    lengths = set(findings.to_frame()["x"])
    assert {(hours, hours) for hours in lengths} == {pair for pair in seen if pair[1]}
    assert len(lengths) == 7


def test_an_interrupted_study_goes_on_where_it_stopped(monkeypatch, tmp_path, performed):
    perform = kept.perform

    def interrupted(run):
        if len(performed) == 3:
            raise KeyboardInterrupt
        return perform(run)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(kept, "perform", interrupted)
        study("time-inputs", CITY, keep=tmp_path, **QUICK)
    resumed = study("time-inputs", CITY, keep=tmp_path, **QUICK).to_frame()
    assert len(performed) == len(set(performed)) == 7
    figures = pl.col("subset") != "cost"
    fresh = study("time-inputs", CITY, **QUICK).to_frame()
    assert resumed.filter(figures).equals(fresh.filter(figures))


def test_a_kept_run_serves_only_the_same_data_settings_and_questions(tmp_path, performed):
    def count(checkins=CITY, model="sts", **options):
        performed.clear()
        compare(checkins, model, "sts", rivals=False, keep=tmp_path, **QUICK | options)
        return len(performed)

    assert (count(), count(), count(by_history=True)) == (1, 0, 0)
    assert count(model=("sts", {"root": 2})) == count(seed=1) == count(max_questions=31) == 1
    assert count(CITY.with_rows(CITY.rows[1:])) == 1
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:50])
    assert (count(), count()) == (1, 0)


def model_in(folder, sign):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(
        "import wherenext as wn\n"
        "class Mine(wn.Scorer):\n"
        f"    def score(self, query, eligible): return wn.Scores({sign}self.history.visitors)\n"
    )
    return f"{folder}/mine.py:Mine"


def test_an_edited_model_is_run_again(tmp_path, performed):
    for sign in ("", "", "-"):
        compare(CITY, model_in(tmp_path, sign), rivals=False, keep=tmp_path / "runs", **QUICK)
    assert performed == ["Mine", "Mine"]


def test_models_in_files_of_one_name_keep_their_own_runs(tmp_path):
    models = {"old": model_in(tmp_path / "old", "-"), "new": model_in(tmp_path / "new", "")}
    figures = wn.evaluate(CITY, models, rivals=False, keep=tmp_path / "runs", **QUICK)
    assert values(figures, model="old")["mrr"] < values(figures, model="new")["mrr"]


@pytest.mark.parametrize(
    ("models", "label"), [({"mine": "sts"}, "mine"), (("sts", {"root": 2}), "sts (root=2)")]
)
def test_a_study_takes_models_as_evaluate_does(models, label):
    experiments, _ = plan("history-size", models, None, {}, {})
    assert list(experiments[0].models) == [label]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("fussion", {}, "Did you mean 'fusion'"),
        ("fusion", {"models": ["sts"]}, "its own models"),
        ("fusion", {"protocol": "sts"}, "protocol of fusion"),
        ("fusion", {"settings": {"alpha": 1}}, "varies alpha itself"),
        ("fusion", {"settings": {"orient.alpha": 1}}, "varies alpha itself"),
        ("fusion", {"settings": {"betta": 1}}, "Did you mean 'beta'"),
        ("sparsity", {"train_share": 0.5}, "varies train_share itself"),
    ],
)
def test_mistakes_are_named(name, options, message):
    with pytest.raises(wn.InputError, match=message):
        study(name, CITY, **options)
