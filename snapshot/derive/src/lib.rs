//! The derive macro for `detsim_snapshot::State`, which documents it.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Member, parse_macro_input, parse_quote};

/// Implements `State` for a struct or enum whose fields all implement it.
///
/// | Field attribute | Effect |
/// | --- | --- |
/// | `#[state(default)]` | A file that lacks the field, such as one saved before it was added, gets its `Default`. |
/// | `#[state(sparse)]` | While the field equals its `Default`, it adds just one byte to the hash. For large fields that are mostly unused. Its `==` must compare exactly what is hashed, so no cosmetic or derived field. |
/// | `#[state(rename = "name")]` | Files call the field by this name, so that renaming it in code leaves them readable. |
/// | `#[state(plain)]` | A `Vec` of `Copy` items that is saved and restored as one block of memory. |
/// | `#[state(cosmetic)]` | Saved and restored, but left out of the hash and of files. It must never affect a tick. |
/// | `#[state(derived)]` | The same, for what follows from other fields. A file gives its `Default`, so rebuild it after loading. |
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(parse_macro_input!(input as DeriveInput)).unwrap_or_else(syn::Error::into_compile_error).into()
}

struct Field {
    member: Member,
    name: String,
    span: Span,
    /// What the field is bound to in patterns on `self` and on the source.
    mine: Ident,
    theirs: Ident,
    has_default: bool,
    is_sparse: bool,
    is_plain: bool,
    unstored: bool,
}

/// A struct, or one variant of an enum.
struct Case {
    path: TokenStream,
    variant: Option<String>,
    fields: Vec<Field>,
}

/// The path of the snapshot crate from the crate being compiled, which may know it only through `detsim`.
fn snapshot_path() -> TokenStream {
    let ident = |name: &str| Ident::new(name, Span::call_site());
    match (crate_name("detsim-snapshot"), crate_name("detsim")) {
        (Ok(FoundCrate::Name(name)), _) => {
            let name = ident(&name);
            quote!(::#name)
        }
        (Err(_), Ok(FoundCrate::Name(name))) => {
            let name = ident(&name);
            quote!(::#name::snapshot)
        }
        _ => quote!(::detsim_snapshot),
    }
}

fn read_fields(fields: &Fields) -> syn::Result<Vec<Field>> {
    let read = |(index, (field, member)): (usize, (&syn::Field, Member))| {
        let [mut has_default, mut is_sparse, mut is_plain, mut unstored] = [false; 4];
        let mut name = field.ident.as_ref().map_or(index.to_string(), |name| name.to_string().replace("r#", ""));
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
            attribute.parse_nested_meta(|option| {
                match option.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("default") => has_default = true,
                    Some("sparse") => is_sparse = true,
                    Some("plain") => is_plain = true,
                    Some("rename") => name = option.value()?.parse::<syn::LitStr>()?.value(),
                    Some("cosmetic" | "derived") => unstored = true,
                    _ => {
                        return Err(
                            option.error("expected `default`, `sparse`, `plain`, `rename`, `cosmetic` or `derived`")
                        );
                    }
                }
                Ok(())
            })?;
        }
        let (mine, theirs) = (format_ident!("mine_{index}"), format_ident!("theirs_{index}"));
        Ok(Field { member, name, span: field.ty.span(), mine, theirs, has_default, is_sparse, is_plain, unstored })
    };
    fields.iter().zip(fields.members()).enumerate().map(read).collect()
}

/// Whether the type has `#[state(hot)]`, which the engine gives the small records that it hashes most.
fn is_hot(input: &DeriveInput) -> syn::Result<bool> {
    let mut is_hot = false;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
        attribute.parse_nested_meta(|option| {
            is_hot = option.path.is_ident("hot");
            if is_hot { Ok(()) } else { Err(option.error("this attribute belongs on a field")) }
        })?;
    }
    Ok(is_hot)
}

fn read_cases(input: &DeriveInput) -> syn::Result<Vec<Case>> {
    match &input.data {
        Data::Struct(data) => Ok(vec![Case { path: quote!(Self), variant: None, fields: read_fields(&data.fields)? }]),
        Data::Enum(data) if (1..=256).contains(&data.variants.len()) => {
            let read = |variant: &syn::Variant| {
                let name = &variant.ident;
                let fields = read_fields(&variant.fields)?;
                Ok(Case { path: quote!(Self::#name), variant: Some(name.to_string()), fields })
            };
            data.variants.iter().map(read).collect()
        }
        _ => Err(syn::Error::new_spanned(&input.ident, "State needs a struct, or an enum of 1 to 256 variants")),
    }
}

impl Case {
    fn pattern(&self, binding: fn(&Field) -> &Ident) -> TokenStream {
        let path = &self.path;
        let (members, bindings) = (self.fields.iter().map(|field| &field.member), self.fields.iter().map(binding));
        quote!(#path { #(#members: #bindings),* })
    }

    fn mine(&self) -> TokenStream {
        self.pattern(|field| &field.mine)
    }

    fn stored_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.unstored)
    }

    fn copy_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let (target, source) = (self.mine(), self.pattern(|field| &field.theirs));
        let copies = self.fields.iter().map(|Field { mine, theirs, span, unstored, is_plain, .. }| match unstored {
            true => quote!(::core::clone::Clone::clone_from(#mine, #theirs);),
            false if *is_plain => quote_spanned!(*span=> #snapshot::copy_plain_list(#mine, #theirs);),
            false => quote_spanned!(*span=> #snapshot::State::copy_from(#mine, #theirs);),
        });
        quote!((#target, #source) => { #(#copies)* })
    }

    fn rebuild_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let (pattern, fields) = (self.mine(), self.stored_fields().map(|field| &field.mine));
        quote!(#pattern => { #(#snapshot::State::rebuild_caches(#fields);)* })
    }

    fn reuse_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let (pattern, fields) = (self.mine(), self.stored_fields().map(|field| &field.mine));
        quote!(#pattern => { #(#snapshot::State::visit_reuse(#fields, visit);)* })
    }

    fn hash_arm(&self, snapshot: &TokenStream, index: u8) -> TokenStream {
        let fields = self.stored_fields().map(|Field { mine, is_sparse, .. }| match is_sparse {
            true => quote!(hasher.write_sparse(#mine);),
            false => quote!(#snapshot::State::hash_into(#mine, hasher);),
        });
        let (pattern, tag) = (self.mine(), self.variant.as_ref().map(|_| quote!(hasher.write([#index]);)));
        quote!(#pattern => { #tag #(#fields)* })
    }

    fn write_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let pattern = self.mine();
        let fields =
            self.stored_fields().map(|Field { name, mine, .. }| quote!((#name, #snapshot::State::to_value(#mine))));
        let record = quote!(#snapshot::Value::record([#(#fields),*]));
        match &self.variant {
            Some(name) => quote!(#pattern => #snapshot::Value::variant(#name, #record),),
            None => quote!(#pattern => #record,),
        }
    }

    fn read(&self) -> TokenStream {
        let path = &self.path;
        let fields =
            self.fields.iter().map(|Field { member, name, has_default, unstored, .. }| match (unstored, has_default) {
                (true, _) => quote!(#member: ::core::default::Default::default()),
                (false, true) => quote!(#member: value.read_field_or_default(#name)?),
                (false, false) => quote!(#member: value.read_field(#name)?),
            });
        quote!(::core::result::Result::Ok(#path { #(#fields),* }))
    }
}

fn expand(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let (snapshot, cases) = (snapshot_path(), read_cases(&input)?);
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#snapshot::State));
    }
    let name = &input.ident;
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    let copy_arms = cases.iter().map(|case| case.copy_arm(&snapshot));
    let rebuild_arms = cases.iter().map(|case| case.rebuild_arm(&snapshot));
    let reuse_arms = cases.iter().map(|case| case.reuse_arm(&snapshot));
    let hash_arms = cases.iter().zip(0..=u8::MAX).map(|(case, index)| case.hash_arm(&snapshot, index));
    let write_arms = cases.iter().map(|case| case.write_arm(&snapshot));
    let reserve = is_hot(&input)?.then(|| quote!(hasher.reserve();));
    let read = if matches!(input.data, Data::Struct(_)) {
        cases[0].read()
    } else {
        let (names, reads) = (cases.iter().map(|case| &case.variant), cases.iter().map(Case::read));
        quote! {
            let (variant, value) = value.as_variant()?;
            match variant {
                #(#names => #reads,)*
                _ => ::core::result::Result::Err(#snapshot::LoadError::unknown_variant(variant)),
            }
        }
    };
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables, unreachable_patterns)]
        impl #impl_generics #snapshot::State for #name #type_generics #where_clause {
            #[inline]
            fn copy_from(&mut self, source: &Self) {
                match (self, source) {
                    #(#copy_arms)*
                    (target, source) => *target = ::core::clone::Clone::clone(source),
                }
            }

            #[inline]
            fn rebuild_caches(&mut self) {
                match self { #(#rebuild_arms)* }
            }

            #[inline]
            fn visit_reuse(&mut self, visit: &mut impl ::core::ops::FnMut(&mut #snapshot::Reuse)) {
                match self { #(#reuse_arms)* }
            }

            #[inline]
            fn hash_into(&self, hasher: &mut #snapshot::Hasher) {
                #reserve
                match self { #(#hash_arms)* }
            }

            fn to_value(&self) -> #snapshot::Value {
                match self { #(#write_arms)* }
            }

            fn from_value(value: &#snapshot::Value) -> ::core::result::Result<Self, #snapshot::LoadError> {
                #read
            }
        }
    })
}
