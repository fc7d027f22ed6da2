//! Reads a type's fields and their attributes.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DeriveInput, Fields, LitStr, Member, Type};

/// What becomes of a field outside saving and restoring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Stored,
    Cosmetic,
    Derived,
    Rebuilt,
}

pub struct Field {
    pub member: Member,
    pub ty: Type,
    /// What files call it, and then what older ones did.
    pub names: Vec<String>,
    /// What the field is bound to in patterns on `self` and on the source.
    pub mine: Ident,
    pub theirs: Ident,
    pub role: Role,
    pub has_default: bool,
    pub is_sparse: bool,
    pub is_plain: bool,
}

/// A struct, or one variant of an enum.
pub struct Case {
    pub path: TokenStream,
    pub variant: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Default)]
pub struct TypeOptions {
    /// The engine says this of the small records that it hashes most.
    pub is_hot: bool,
    pub migration: Option<syn::Path>,
}

fn for_each_option(
    attributes: &[Attribute],
    mut read: impl FnMut(&str, &ParseNestedMeta<'_>) -> syn::Result<()>,
) -> syn::Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("state")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|option| {
            read(&option.path.get_ident().map(Ident::to_string).unwrap_or_default(), &option)
        })
    })
}

impl TypeOptions {
    pub fn of(input: &DeriveInput) -> syn::Result<Self> {
        let mut options = Self::default();
        for_each_option(&input.attrs, |name, option| {
            match name {
                "hot" => options.is_hot = true,
                "migrate" => options.migration = Some(option.value()?.parse()?),
                _ => return Err(option.error("expected `migrate`; the other attributes belong on a field")),
            }
            Ok(())
        })?;
        Ok(options)
    }
}

impl Field {
    fn read(index: usize, source: &syn::Field, member: Member) -> syn::Result<Self> {
        let name = source.ident.as_ref().map_or(index.to_string(), |name| name.to_string().replace("r#", ""));
        let mut field = Self {
            member,
            ty: source.ty.clone(),
            names: vec![name],
            mine: format_ident!("mine_{index}"),
            theirs: format_ident!("theirs_{index}"),
            role: Role::Stored,
            has_default: false,
            is_sparse: false,
            is_plain: false,
        };
        for_each_option(&source.attrs, |name, option| {
            match name {
                "default" => field.has_default = true,
                "sparse" => field.is_sparse = true,
                "plain" => field.is_plain = true,
                "rename" => field.names[0] = option.value()?.parse::<LitStr>()?.value(),
                "alias" => field.names.push(option.value()?.parse::<LitStr>()?.value()),
                "cosmetic" => field.role = Role::Cosmetic,
                "derived" => field.role = Role::Derived,
                "rebuilt" => field.role = Role::Rebuilt,
                _ => {
                    let known = "`default`, `alias`, `rename`, `sparse`, `plain`, `cosmetic`, `derived` or `rebuilt`";
                    return Err(option.error(format!("expected {known}")));
                }
            }
            Ok(())
        })?;
        Ok(field)
    }
}

impl Case {
    fn new(path: TokenStream, variant: Option<String>, sources: &Fields) -> syn::Result<Self> {
        let mut fields: Vec<Field> = Vec::new();
        for (index, (source, member)) in sources.iter().zip(sources.members()).enumerate() {
            let field = Field::read(index, source, member)?;
            let is_taken =
                |name: &&String| fields.iter().any(|other| other.role == Role::Stored && other.names.contains(name));
            if let Some(name) = field.names.iter().filter(|_| field.role == Role::Stored).find(is_taken) {
                return Err(syn::Error::new_spanned(source, format!("files would have two fields called `{name}`")));
            }
            fields.push(field);
        }
        Ok(Self { path, variant, fields })
    }

    pub fn all_of(input: &DeriveInput) -> syn::Result<Vec<Self>> {
        match &input.data {
            Data::Struct(data) => Ok(vec![Self::new(quote!(Self), None, &data.fields)?]),
            Data::Enum(data) if (1..=256).contains(&data.variants.len()) => {
                let read = |variant: &syn::Variant| {
                    for_each_option(&variant.attrs, |_, option| Err(option.error("a variant takes no attribute")))?;
                    let name = &variant.ident;
                    Self::new(quote!(Self::#name), Some(name.to_string()), &variant.fields)
                };
                data.variants.iter().map(read).collect()
            }
            _ => Err(syn::Error::new_spanned(&input.ident, "State needs a struct, or an enum of 1 to 256 variants")),
        }
    }
}
