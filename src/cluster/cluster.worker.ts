// The thread that shares with other hosts. It alone loads the NATS client, and no message waits for it.
import { runOnThread } from '../service/thread-main.ts';
import { Member } from './member.ts';

void runOnThread((context) => new Member(context));
