import pytest

from planrun.plan.verification.commands import use_of_command
from planrun.plan.verification.programs import Use

USES = {
    Use.TESTS: r"""
        pytest -q tests/test_a.py::test_b
        .venv/bin/python -m pytest -k "a or b" 2>&1 | tail -5
        uv run --frozen ruff format --check .
        CI=true npx vitest run
        npx tsc --noEmit
        cd web && pnpm --filter app run test:unit
        yarn tsc --noEmit
        npm test -- --watchAll=false
        go vet ./... && go test ./...  # all of it
        cargo fmt --all -- --check
        ./gradlew clean :app:test
        make -C lib lint test
        node --test tests/a.mjs
        bash tests/test_export.sh
        source .venv/bin/activate && python manage.py test
    """,
    Use.PROBES: r"""
        test ! -e old.sh
        [ -s out.txt ] && echo ok
        ! grep -rq "a|b; rm x" src
        grep -q 'end$' a.txt || exit 1
        cat a.txt | grep -q hello
        ls dist/app.js
        bash -n export.sh
    """,
    Use.SHOWS: r"""
        cat a.txt | head -20
        wc -l a.txt
        git status
        git diff --stat
        pytest || true
        test -f a && echo yes || echo no
        grep -r old src | wc -l
        find . -name '*.py'
    """,
    Use.OTHER: r"""
        ruff check --fix .
        ruff format .
        prettier --write .
        npm run lint:fix
        npm run lint -- --fix
        npm run test:watch
        npm run dev
        npm install test
        npm run build:deploy
        npm run test:db:drop
        npm run send-test-email
        npm run lint:format
        make drop-test-db
        make reload-build
        mvn verify -Pdeploy
        pytest --force-regen
        ./test_cleanup.sh
        tail -100f log | grep ok
        tsc -w
        jest -u
        npx -y something
        npx playwright test --ui
        make test install
        make clean
        make test CC=./other
        mvn deploy
        go test -fuzz=A
        go run .
        curl http://localhost:8000
        pytest --base-url https://example.invalid
        pytest > out.txt
        pytest | tee out.txt
        pytest &
        pytest; rm -r build
        pytest <file>
        pytest path/to/test.py
        ! pytest
        test -n "$(./other)"
        test -n `./other`
        grep a <(./other)
        find . -delete | grep -q a
        rg --pre ./other a
        tail -f log | grep -q up
        git commit -m test
        git -c core.pager=other grep a
        LD_PRELOAD=a.so pytest
        python -c "print(1)"
        bash -c pytest
        ./grep a b
        ./scripts/test-deploy.sh
        tests/test_a.py
        grep "a
    """,
}


@pytest.mark.parametrize("use", USES, ids=lambda use: use.name)
def test_what_a_command_is_good_for(use):
    commands = [line.strip() for line in USES[use].strip().splitlines()]

    assert {each: use_of_command(each) for each in commands} == dict.fromkeys(commands, use)
