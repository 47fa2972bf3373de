import pytest

from tests.plan.helpers import section, specs


@pytest.mark.parametrize(
    ("title", "effect"),
    [
        ("Deploy to production", "deploys"),
        ("Build and deploy the site", "deploys"),
        ("Deploy backend to Fly.io", "deploys"),
        ("Production deployment", "deploys"),
        ("Roll out to staging", "deploys"),
        ("Desplegar en producción", "deploys"),
        ("Run `vercel --prod`", "deploys"),
        ("Bump the version, then publish to npm", "publishes"),
        ("Publish the package", "publishes"),
        ("Submit the build to the App Store", "publishes"),
        ("Push the image to Docker Hub", "publishes"),
        ("Open a merchant account and note its keys", "needs an account"),
        ("Create a Mailjet account", "needs an account"),
        ("Register an OAuth app in the Google Cloud console", "needs an account"),
        ("Create User Account", ""),
        ("Sign up for Sentry", "needs an account"),
        ("Get an API key from the Mailer dashboard", "needs an account"),
        ("Run the migration on production", "changes a live system"),
        ("Add deploy script", ""),
        ("Deploy script prints its usage", ""),
        ("Deploy button is disabled on error", ""),
        ("Add a job to build and deploy", ""),
        ("Deploy to the local cluster", ""),
        ("Write docs on publishing", ""),
        ("Publish an event to the queue", ""),
        ("Publish a post", ""),
        ("Add account model", ""),
        ("Create the account page", ""),
        ("Create an account with an email address", ""),
        ("Do not deploy to production", ""),
        ("Run `npm publish --dry-run`", ""),
    ],
)
def test_a_title(title, effect):
    assert specs(section("", title))[0].outside_effect == effect


@pytest.mark.parametrize(
    ("title", "body", "effect"),
    [
        ("Finish", "- [ ] Deploy to staging", "deploys"),
        ("Finish", "retries: 1\nDeploy to staging.", "deploys"),
        ("Finish", "Run:\n```sh\nmake\ntwine upload dist/*\n```", "publishes"),
        ("Finish", "Write `ship.sh`:\n```sh\ntwine upload dist/*\n```", ""),
        ("Add a release workflow", "- Publish to npm", ""),
        ("Finish", "- [ ] Deploy to staging (manual)", ""),
        ("Deploy", "confirm: yes", ""),
        ("Deploy", "confirm: no", ""),
        ("Deploy", "confirm: after", "deploys"),
        ("Deploy", "risk: high", ""),
        ("Deploy", "role: human", ""),
        ("Deploy", "role: researcher", ""),
        ("Deploy", "shell: `make deploy`", ""),
    ],
)
def test_a_body(title, body, effect):
    assert specs(section(body, title))[0].outside_effect == effect
