// A session of `bogogate review`: a key for each group, until the person quits. An error that they can mend
// is shown in the status line, and the session goes on.
import { UserError } from '../../errors.ts';
import type { Label } from '../../message/example.ts';
import { printable } from '../../printable.ts';
import { groupSummary, membersOf, messageDetails } from '../../review/display.ts';
import type { Group } from '../../review/groups.ts';
import type { ReviewQueue } from '../../review/queue.ts';
import type { Counts } from '../../scoring/scorer.ts';
import { queuedExample } from '../../store/queue.ts';
import { type Card, cardLines, FRAME_LINES, screenLines } from './screen.ts';
import type { Terminal } from './terminal.ts';

/** A key that comes sooner than this after a redraw was typed ahead, pasted or held down, and gives no label. */
export const GLANCE_MS = 150;

export class TerminalSession {
  /** How many labels were given and not undone. */
  readonly given: Counts = { spam: 0, ham: 0 };
  private readonly queue: ReviewQueue;
  private readonly terminal: Terminal;
  private readonly user: string;
  private readonly steps: { ids: string[]; what: Label | 'skip' }[] = [];
  private groups: Group[] = [];
  private at = 0;
  private card: Card | undefined;
  private body: string[] = [];
  private scrolled = 0;
  private search = '';
  private status = '';
  private drawnAt = 0;
  private isOver = false;

  constructor(queue: ReviewQueue, terminal: Terminal, user: string) {
    this.queue = queue;
    this.terminal = terminal;
    this.user = user;
  }

  async run(): Promise<void> {
    const actions: Record<string, () => unknown> = {
      s: () => this.label('spam'),
      h: () => this.label('ham'),
      n: () => this.skip(),
      u: () => this.undo(),
      j: () => this.show(this.at + 1),
      k: () => this.show(this.at - 1),
      down: () => this.show(this.at + 1),
      up: () => this.show(this.at - 1),
      v: () => this.viewNext(),
      x: () => this.leaveOut(),
      ' ': () => this.scroll(1),
      b: () => this.scroll(-1),
      '/': () => this.askSearch(),
    };
    await this.list();
    while (!this.isOver) {
      const key = await this.ask(this.status);
      this.status = '';
      if (key === 'q') return;
      try {
        await actions[key]?.();
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        this.status = error.message;
      }
    }
  }

  private async ask(status: string): Promise<string> {
    const { groups, card, terminal } = this;
    const place = `${this.at + 1} of ${groups.length} groups, ${groups.flat().length} to review; a key labels ${this.chosen.length}`;
    const heading = `bogogate  ${card ? place : 'nothing to review'}${this.search && `  /${this.search}`}`;
    this.body = card ? cardLines(card, terminal.columns) : [];
    const body = this.body.slice(this.scrolled);
    terminal.draw(screenLines(printable(heading), body, printable(status), terminal));
    this.drawnAt = performance.now();
    const key = await terminal.key();
    this.isOver ||= key === 'quit';
    return key === 'resize' ? this.ask(status) : key;
  }

  /** Lists anew, and shows the group of the `wanted` message, or else the one in the same place. */
  private async list(wanted?: string): Promise<void> {
    await this.queue.refresh();
    this.groups = this.queue.groups(this.search);
    const found = this.groups.findIndex((group) => group.some(({ fingerprint }) => fingerprint === wanted));
    await this.show(found < 0 ? this.at : found);
  }

  private async show(at: number): Promise<void> {
    this.at = Math.max(0, Math.min(at, this.groups.length - 1));
    this.card = undefined;
    if (this.groups.length === 0) return;
    const group = groupSummary(this.queue, this.groups[this.at]);
    const ids = new Set(group.ids);
    const members = membersOf(this.queue, group.id).filter(({ id }) => ids.has(id));
    await this.view({ group, members, viewed: members[0], leftOut: new Set() });
  }

  private async view(card: Omit<Card, 'message'>): Promise<void> {
    const example = queuedExample(this.queue.store, card.viewed.id);
    // Somebody else has labelled it meanwhile.
    if (!example) return this.list();
    const { id, envelope } = card.viewed;
    this.card = {
      ...card,
      message: messageDetails(this.queue.classifier, { fingerprint: id, example }, envelope.to),
    };
    this.scrolled = 0;
  }

  private async viewNext(): Promise<void> {
    if (!this.card) return;
    const { members, viewed } = this.card;
    await this.view({ ...this.card, viewed: members[(members.indexOf(viewed) + 1) % members.length] });
  }

  private leaveOut(): void {
    if (!this.card || this.card.members.length === 1) return;
    const { leftOut, viewed } = this.card;
    if (!leftOut.delete(viewed.id)) leftOut.add(viewed.id);
  }

  private scroll(pages: number): void {
    const page = this.terminal.rows - FRAME_LINES;
    this.scrolled = Math.max(0, Math.min(this.scrolled + pages * (page - 1), this.body.length - page));
  }

  private async askSearch(): Promise<void> {
    let search = '';
    for (let key = ''; key !== 'return' && key !== 'enter'; ) {
      key = await this.ask(`Sender, recipient or subject (none for all): ${search}`);
      if (key === 'escape' || key === 'quit') return;
      if (key === 'backspace') search = search.slice(0, -1);
      else if ([...key].length === 1) search += key;
    }
    this.search = search;
    this.at = 0;
    await this.list();
  }

  private get chosen(): string[] {
    return this.card?.group.ids.filter((id) => !this.card?.leftOut.has(id)) ?? [];
  }

  private async label(label: Label): Promise<void> {
    if (performance.now() - this.drawnAt < GLANCE_MS) {
      throw new UserError('That key came before this message was in view, so it labelled nothing.');
    }
    const ids = this.queue.label(this.chosen, label, this.user);
    if (ids.length > 0) {
      this.steps.push({ ids, what: label });
      this.given[label] += ids.length;
      this.status = `Trained ${ids.length} as ${label}.`;
    }
    try {
      if (label === 'ham') await this.offerRelease(this.queue.quarantine.idsOf(ids));
    } finally {
      await this.list();
    }
  }

  private async offerRelease(held: string[]): Promise<void> {
    if (held.length === 0) return;
    if ((await this.ask(`${this.status} ${held.length} still held. Release? (y/n)`)) !== 'y') {
      this.status += ' It stays held.';
      return;
    }
    // A delivery cannot be undone.
    this.steps.pop();
    for (const id of held) {
      const [refused] = (await this.queue.quarantine.release(id, this.user)).refused;
      if (refused) throw new UserError(`Still held for ${refused.recipient}: ${refused.reply}`);
    }
    this.status += ` Released ${held.length}.`;
  }

  private async skip(): Promise<void> {
    const ids = this.chosen;
    if (ids.length === 0) return;
    this.queue.skip(ids, true);
    this.steps.push({ ids, what: 'skip' });
    this.status = `Put ${ids.length} last.`;
    await this.list();
  }

  private async undo(): Promise<void> {
    const step = this.steps.at(-1);
    if (!step) throw new UserError('There is nothing to undo.');
    const { ids, what } = step;
    if (what === 'skip') this.queue.skip(ids, false);
    else this.given[what] -= await this.queue.undo(ids);
    this.steps.pop();
    this.status = `Undone: ${what} on ${ids.length}.`;
    await this.list(ids[0]);
  }
}
