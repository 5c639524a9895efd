// Takes over the whole terminal, and reads one key at a time. `close` leaves it as it was found.
import { on } from 'node:events';
import { emitKeypressEvents, type Key } from 'node:readline';

const ENTER = '\x1b[?1049h\x1b[?25l';
const LEAVE = '\x1b[?25h\x1b[?1049l';
const HOME = '\x1b[H';
const CLEAR_LINE = '\x1b[2K';
const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP'] as const;

export class Terminal {
  private readonly presses = on(process.stdin, 'keypress');
  private readonly quit = (): unknown => process.stdin.emit('keypress', '', { ctrl: true, name: 'c' });
  private readonly resized = (): unknown => process.stdin.emit('keypress', '', { name: 'resize' });

  constructor() {
    emitKeypressEvents(process.stdin);
    process.stdin.setRawMode(true).resume().once('end', this.quit);
    process.stdout.on('resize', this.resized).write(ENTER);
    for (const signal of ENDING_SIGNALS) process.once(signal, this.quit);
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  draw(lines: string[]): void {
    process.stdout.write(`${HOME}${lines.map((line) => `${CLEAR_LINE}${line}`).join('\r\n')}`);
  }

  /** A character, or a name such as `down`, `return` or `resize`. `quit` stands for Ctrl-C, or a signal. */
  async key(): Promise<string> {
    const [character, { name = '', ctrl }] = (await this.presses.next()).value as [string | undefined, Key];
    if (ctrl) return name === 'c' || name === 'd' ? 'quit' : '';
    return character && !/\p{Cc}/u.test(character) ? character : name;
  }

  close(): void {
    process.stdout.off('resize', this.resized).write(LEAVE);
    process.stdin.setRawMode(false).pause();
    for (const signal of ENDING_SIGNALS) process.off(signal, this.quit);
  }
}
