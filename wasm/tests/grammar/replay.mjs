// Answers grammar conformance cases through the package, as the replay_grammar example does.

import { Grammar } from "../../pkg/grammar.js";
import { SamplerError } from "../../pkg/index.js";
import { allowedIds, readJsonLines, readVocabulary } from "./data.mjs";

function answer({ grammar: text, root, tokens }, vocabulary) {
  try {
    const grammar = new Grammar(text, vocabulary, { root });
    const summarise = () => {
      const ids = allowedIds(grammar.mask());
      return [ids.length, ids.reduce((sum, id) => sum + id, 0)];
    };
    const masks = [summarise()];
    for (const token of tokens) {
      grammar.accept(token);
      masks.push(summarise());
    }
    return { masks };
  } catch (error) {
    if (!(error instanceof SamplerError)) throw error;
    return { error: error.code, message: error.message };
  }
}

const vocabularies = {};
for (const question of readJsonLines(process.argv[2])) {
  const vocabulary = await (vocabularies[question.vocab] ??= readVocabulary(question.vocab));
  console.log(JSON.stringify({ name: question.name, ...answer(question, vocabulary) }));
}
