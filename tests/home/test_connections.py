from tests.support import mix_file, run_apart


def test_a_command_leaves_no_log_for_the_next_to_read(home):
    for command in (["push", "vision-mix", mix_file(3), "--no-vectors"], ["audit", "vision-mix", "--size", "1"]):
        assert run_apart(*command).returncode == 0
        assert len(list(home.rglob("*.db"))) >= 4
        assert list(home.rglob("*-wal")) == []
