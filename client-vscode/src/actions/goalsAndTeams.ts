import * as vscode from "vscode";
import type { PlanCommand } from "../messages";
import type { PlanStore } from "../store";
import { chooseFolder, choosePlan } from "./pickers";
import type { ActionRunner } from "./runner";

const GOAL = { prompt: "What should be built? A sentence or two is enough.", required: true };
const CHECK = {
  prompt: "A command that exits 0 once the goal is met. Leave it empty for the project's checks.",
  required: false,
};
const REVISION = { prompt: "What should change in the plan? You approve the diff.", required: true };

/** The palette commands that start a goal, a team or a revision, or show a run's report. */
export function registerGoalsAndTeams(store: PlanStore, runner: ActionRunner): vscode.Disposable {
  async function team(option?: string): Promise<void> {
    const uri = (await chooseFolder())?.toString();
    if (uri) await runner.execute("planrun.team", { uri, option, input: GOAL });
  }

  async function goal(): Promise<void> {
    const uri = (await chooseFolder())?.toString();
    if (uri) await runner.execute("planrun.goal", { uri }, { text: GOAL, check: CHECK });
  }

  async function onPlan(command: PlanCommand, input?: typeof REVISION): Promise<void> {
    const plan = await choosePlan(store);
    if (plan) await runner.execute(command, { uri: plan.uri, input });
  }

  const commands = {
    "planrun.askTeam": () => team(),
    "planrun.askTeamForPlan": () => team("plan-only"),
    "planrun.workOnGoal": goal,
    "planrun.revisePlan": () => onPlan("planrun.revise", REVISION),
    "planrun.showReport": () => onPlan("planrun.report"),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([id, begin]) =>
      vscode.commands.registerCommand(id, () => runner.mayRun() && begin()),
    ),
  );
}
