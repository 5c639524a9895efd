import { test } from 'vitest';
import { playMilter, transcriptNames } from '../../support/transcripts.ts';

test.each(transcriptNames('milter'))('%s', playMilter);
