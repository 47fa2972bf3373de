/** Plans and agents write the text that is shown, and VS Code finds markup in most of it. */

/** For the status bar, lenses and quick picks, which draw `$(name)` as an icon. */
export function escapeIcons(text: string): string {
  return text.replace(/\$\([a-z0-9~-]+\)/gi, (icon) => (isIcon(icon) ? `\\${icon}` : icon));
}

// VS Code removes the backslash only before a well-formed icon, so `$(~)` must not get one.
function isIcon(text: string): boolean {
  return /^\$\([a-z0-9-]+(~[a-z]+)?\)$/i.test(text);
}

/**
 * For notifications and input prompts, where `[x](command:...)` runs a command on a click.
 * They have no escape character, so a zero-width space parts the label from the target.
 */
export function breakLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

const LONGEST_NOTICE = 900;

/** The message of a progress, followed by links. VS Code drops its icons and cuts it at 1,000. */
export function noticeText(message: string, links: { title: string; command: string }[]): string {
  const linked = links.map(({ title, command }) => {
    const label = title.replace(/[[\]$]/g, "").replaceAll(" ", "\u00a0");
    return `[${label}](command:${command})`;
  });
  const actions = ` — ${linked.join(" · ")}`;
  const safe = breakLinks(message).replaceAll("$(", "$\u200b(");
  const text = oneLine(safe, LONGEST_NOTICE - actions.length);
  // A bracket that is left open would begin the first link.
  return text.replace(/\[(?![^\]]*\])/g, "\uff3b") + actions;
}

/** For hovers. Line breaks and indentation are kept, as the text may be a check's output. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[!-/:-@[-`{-~]/g, "\\$&")
    .replace(/^[ \t]+/gm, (indent) => "\u00a0".repeat(indent.length))
    .replace(/\r\n?|\n/g, "  \n");
}

export function oneLine(text: string, maxLength = Infinity): string {
  const characters = Array.from(text.replace(/\s+/g, " ").trim());
  if (characters.length <= maxLength) return characters.join("");
  const kept = characters.slice(0, maxLength - 1).join("");
  return `${kept.trimEnd()}…`;
}

/** One line with no icons. It is cut first, so that the cut cannot split an escape. */
export function plainLabel(text: string, maxLength = Infinity): string {
  return escapeIcons(oneLine(text, maxLength));
}

/** A native dialog does not scroll, and VS Code's own drops indentation, which a script may need. */
export function fitsADialog(text: string): boolean {
  return text.length <= 600 && text.split("\n").length <= 12 && !/^ | {2}|\t/m.test(text);
}

export function lastLines(text: string, count: number): string[] {
  return text
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== "")
    .slice(-count);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
