import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.BOGOGATE_TEST_SEED ?? 20020816) });
