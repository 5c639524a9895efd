import { test } from 'vitest';
import { playSmtp, transcriptNames } from '../../support/transcripts.ts';

test.each(transcriptNames('smtp'))('%s', playSmtp);
