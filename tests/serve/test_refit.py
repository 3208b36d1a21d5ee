import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

from support.command import run
from support.serving import change, checkin, client_of, eventually, history, send

import wherenext as wn
from wherenext.models.registry import built_in


def test_a_refit_holds_the_log_and_keeps_the_options(town, path, db):
    wn.fit(town, "popular", min_visitors=3, seed=7).save(path)
    client = client_of(path, db)
    send(client, checkin("u"), checkin("zebedee"))
    change(client, {"place": "place-2", "closed": True})
    client.delete("/v1/users/1")
    run(f"fit --from {path} --db '{db}'")
    assert b"zebedee" in path.read_bytes()
    client.delete("/v1/users/zebedee")
    send(client, checkin("1"))
    run(f"fit --from {path} --db '{db}' --model own-visits")

    assert b"zebedee" not in path.read_bytes()
    model = wn.load(path)
    assert (model.name, model.info()["hidden"]["closed"]) == ("own-visits", 1)
    assert model.fit_options().items() >= {"min_visitors": 3, "seed": 7}.items()
    assert model.profile("u")["checkins"] == model.profile("1")["checkins"] == 1
    assert len(history(client_of(path, db), "1")) == 1


def test_settings_carry_over_unless_set_again(town, path):
    wn.fit(town, "sts", root=5).save(path)
    assert "no log" in run(f"fit --from {path}").err
    assert wn.load(path).fit_options()["root"] == 5
    run(f"fit --from {path} --set root=4")
    assert wn.load(path).fit_options()["root"] == 4


def test_outdated_parameters_are_fitted_only_once(town, path, monkeypatch):
    wn.fit(town, "sts", root=5).save(path)
    monkeypatch.setattr(built_in("sts"), "version", built_in("sts").version + 1)
    assert "fitted again" not in run(f"fit --from {path}").err
    model = wn.load(path)
    assert (model.notes, model.fit_options()["root"]) == ([], 5)


def test_mistakes_in_a_refit(path, tmp_path):
    for options, words in [
        (f"--from {path} --db sqlite:///{tmp_path}/misspelt", "There is no log"),
        (f"--from {path} more.csv", "takes no files"),
        (f"more.csv -o {path} --db sqlite:///log", "--db goes with --from"),
        ("more.csv", "--output"),
    ]:
        assert words in run(f"fit {options}", status=2).err


def test_a_new_file_is_taken_up_with_no_failed_request_or_lost_check_in(client, path):
    service, minutes = client.app.state.service, itertools.count(1)

    def write_until_reloaded():
        sent = next(minutes)
        send(client, checkin("u", minute=sent))
        assert client.get("/v1/users/u").json()["checkins"] == sent
        return service.reloads and sent

    with ThreadPoolExecutor(1) as pool:
        refit = pool.submit(run, f"fit --from {path} --model own-visits")
        sent = eventually(write_until_reloaded)
    refit.result()
    assert client.get("/v1/model").json()["model"] == "own-visits"
    assert len(history(client, "u")) == sent


def test_a_damaged_or_missing_file_is_passed_over(path):
    client, whole = client_of(path), path.read_bytes()
    service = client.app.state.service
    for spoil in (lambda: path.write_bytes(whole[:-9] + b"x" * 9), path.unlink):
        spoil()
        service.reload()
        send(client, checkin("u"))
    path.write_bytes(whole)
    service.reload()
    service.reload()
    assert (service.refused_files, service.reloads, len(history(client, "u"))) == (2, 1, 1)


def test_an_older_or_a_foreign_file_gets_the_whole_log(client, path, tmp_path, caplog):
    older, foreign = tmp_path / "older.wn", tmp_path / "foreign.wn"
    shutil.copy(path, older)
    send(client, checkin("u"), checkin("1"))
    client.delete("/v1/users/1")
    send(client, checkin("1", minute=5))
    shutil.copy(older, foreign)
    send(client_of(foreign), checkin("elsewhere"))
    run(f"fit --from {foreign}")  # its position is beyond all of this log's
    run(f"fit --from {path} -o {tmp_path / 'newer.wn'}")

    for count, file in enumerate((tmp_path / "newer.wn", older, foreign), 1):
        file.replace(path)
        eventually(lambda count=count: client.app.state.service.reloads == count)
        assert len(history(client, "u")) == len(history(client, "1")) == 1
    assert history(client, "elsewhere")
    assert caplog.text.count("refitted from another log") == 1
