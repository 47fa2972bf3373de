"""What the user's branch becomes when it takes in a merged pull request.

`git pull` cannot always do that. It refuses a plan that is untracked or edited, and after a squash
it conflicts with the user's own commits that went into the request.
"""

from planrun.repo import history, remotes
from planrun.repo.landing.fast_forward import InTheWay
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining import combine
from planrun.runtime.joining.arrival import arrival
from planrun.runtime.joining.join import UPSTREAM


def pulled(ctx: EffectContext, commit: str, tip: str) -> tuple[str, str]:
    """A descendant of the user's `tip` with the work of `commit`, and the commit that has it."""
    git, branch = ctx.git, ctx.run.origin.base_branch
    where = remotes.remotes_for(ctx.checkout.root, branch)
    name = f"{where.base}/{where.base_branch}"
    upstream = remotes.fetch(git, where.base, where.base_branch, f"{ctx.refs}/{UPSTREAM}")
    if not (upstream and (found := arrival(ctx.run, commit, upstream))):
        raise InTheWay(f"{name} no longer has its work.")
    in_the_request = git("merge-base", commit, tip)
    base = None if history.is_ancestor(git, in_the_request, upstream) else in_the_request
    result = combine.merge(ctx, tip, upstream, f"Merge {name} into {branch}\n", base)
    if result.conflicts:
        raise InTheWay(
            f"Your own commits conflict with {name}, in {', '.join(result.conflicts[:8])}. "
            "Merge that with git."
        )
    return result.commit, found
