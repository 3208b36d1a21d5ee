"""A deletion holds when the log moves to another database."""

import shutil

from support.command import run
from support.serving import checkin, client_of, history, send

import wherenext as wn


def test_a_refitted_file_takes_its_deletions_to_the_next_log(path, db, tmp_path):
    older, first = shutil.copy(path, tmp_path / "older.wn"), f"sqlite:///{tmp_path / 'first'}"
    client = client_of(path, first)
    for user in "12":
        client.delete(f"/v1/users/{user}")
    send(client, checkin("2"))
    run(f"fit --from {path} --db {first}")

    moved = client_of(path, db)
    send(moved, checkin("1", minute=1))
    assert [len(history(moved, user)) for user in "12"] == [1, 1]
    assert [len(history(client_of(older, db), user)) for user in "12"] == [1, 0]

    run(f"fit --from {older} --db '{db}'")
    assert not wn.load(older).knows("2")
    third = f"sqlite:///{tmp_path / 'third'}"
    assert len(history(client_of(older, third), "1")) == 1


def test_a_history_begun_in_the_new_log_survives_a_deletion_that_arrives_late(path, db, tmp_path):
    unaware = shutil.copy(path, tmp_path / "unaware.wn")
    client_of(path).delete("/v1/users/1")
    run(f"fit --from {path}")
    send(client_of(unaware, db), checkin("1"))
    run(f"fit --from {unaware} --db '{db}'")
    assert wn.load(unaware).profile("1")["checkins"] > 1

    client_of(path, db)
    assert len(history(client_of(unaware, db), "1")) == 1


def test_the_log_beside_the_file_passes_its_deletions_on_without_a_refit(path, db, caplog):
    client_of(path).delete("/v1/users/1")
    assert history(client_of(path, db), "1") == []
    assert "Only its deletions are taken over" in caplog.text
    for file in path.parent.glob(f"{path.name}.sqlite*"):
        file.unlink()
    assert history(client_of(path, db), "1") == []


def test_forgetting_in_the_file_says_that_the_log_is_unchanged(path):
    assert run(f"forget {path} --user 1").err == ""
    client_of(path)
    assert "DELETE" in run(f"forget {path} --user 2").err
