//! Every stage's code, variant, builder and parameters, for the code that writes or reads stages.

/// Calls the macro `$then` with the list. The codes are part of binary formats: never change or
/// reuse one.
macro_rules! with_stages {
    ($then:ident) => {
        $then! {
            0 Mask mask();
            1 LogitBias logit_bias();
            2 Softcap softcap(cap);
            3 Penalties penalties(last_n, repeat, frequency, presence);
            4 Dry dry(multiplier, base, allowed_length, last_n);
            5 NoRepeatNgram no_repeat_ngram(n) last_n;
            6 TopNSigma top_n_sigma(n);
            7 TopK top_k(k);
            8 TailFree tail_free(z) min_keep;
            9 Typical typical(p) min_keep;
            10 TopP top_p(p) min_keep;
            11 MinP min_p(p) min_keep;
            12 TopA top_a(a) min_keep;
            13 Epsilon epsilon(epsilon) min_keep;
            14 Eta eta(epsilon) min_keep;
            15 Xtc xtc(probability, threshold) min_keep;
            16 Temperature temperature(t);
            17 DynamicTemperature dynamic_temperature(t, delta, exponent);
            18 Custom custom(slot);
            19 Greedy greedy();
            20 Dist dist();
            21 Gumbel gumbel();
            22 Mirostat mirostat(tau, eta, m);
            23 MirostatV2 mirostat_v2(tau, eta);
            24 AdaptiveP adaptive_p(target, decay);
            25 CustomSelector custom_selector();
        }
    };
}

pub(crate) use with_stages;
