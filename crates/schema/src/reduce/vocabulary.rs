//! The drafts, and the keywords that constrain a value in each.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draft {
    Three,
    Four,
    Six,
    Seven,
    Of2019,
    Of2020,
    /// Read as 2020-12, with the keywords that older drafts had.
    Undeclared,
}

impl Draft {
    /// Validators know a draft only by its exact URI, and read any other schema as the latest.
    pub fn named(uri: &str) -> Option<Self> {
        Some(match uri.trim_end_matches('#') {
            "http://json-schema.org/draft-03/schema" => Self::Three,
            "http://json-schema.org/draft-04/schema" => Self::Four,
            "http://json-schema.org/draft-06/schema" => Self::Six,
            "http://json-schema.org/draft-07/schema" => Self::Seven,
            "https://json-schema.org/draft/2019-09/schema" => Self::Of2019,
            "https://json-schema.org/draft/2020-12/schema" => Self::Of2020,
            _ => return None,
        })
    }

    pub fn has(self, keyword: &str) -> bool {
        let (first, last) = match keyword {
            "const" | "contains" | "propertyNames" => (Self::Six, Self::Of2020),
            "if" => (Self::Seven, Self::Of2020),
            "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties" => (Self::Of2019, Self::Of2020),
            "$recursiveRef" => (Self::Of2019, Self::Of2019),
            "prefixItems" | "$dynamicRef" => (Self::Of2020, Self::Of2020),
            "dependencies" => (Self::Three, Self::Seven),
            _ => return true,
        };
        self == Self::Undeclared || (first..=last).contains(&self)
    }
}

/// What a keyword constrains.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Any,
    Reference,
    Number,
    String,
    Array,
    Object,
    /// Applied last, to what the others have left.
    Unevaluated,
}

impl Family {
    /// `None` is an annotation, an unknown keyword, or one that only qualifies another.
    pub fn of(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "type" | "enum" | "const" | "allOf" | "anyOf" | "oneOf" | "not" | "if"
            | "dependencies" | "dependentRequired" | "dependentSchemas" => Self::Any,
            "$ref" | "$dynamicRef" | "$recursiveRef" => Self::Reference,
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                Self::Number
            }
            "minLength" | "maxLength" | "pattern" | "format" => Self::String,
            "items" | "prefixItems" | "minItems" | "maxItems" | "contains" | "uniqueItems" => {
                Self::Array
            }
            "properties"
            | "patternProperties"
            | "additionalProperties"
            | "propertyNames"
            | "required"
            | "minProperties"
            | "maxProperties" => Self::Object,
            "unevaluatedItems" | "unevaluatedProperties" => Self::Unevaluated,
            _ => return None,
        })
    }
}

/// Whether the keyword's value is an object with a schema for each key.
pub fn names_schemas(keyword: &str) -> bool {
    let names = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
    names.contains(&keyword) || keyword == "dependencies"
}

/// Whether the keyword's value is a schema or a list of them.
pub fn holds_schemas(keyword: &str) -> bool {
    matches!(
        keyword,
        "allOf"
            | "anyOf"
            | "oneOf"
            | "not"
            | "if"
            | "then"
            | "else"
            | "items"
            | "prefixItems"
            | "additionalItems"
            | "contains"
            | "additionalProperties"
            | "propertyNames"
            | "unevaluatedItems"
            | "unevaluatedProperties"
    )
}
