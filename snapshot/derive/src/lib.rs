//! The derive macro for `detsim_snapshot::State`, which documents it.

mod fields;
mod methods;

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{DeriveInput, parse_macro_input, parse_quote};

use self::fields::{Case, TypeOptions};

/// Implements `State` for a struct or enum whose fields all implement it.
///
/// | Field attribute | Effect |
/// | --- | --- |
/// | `#[state(default)]` | A file that lacks the field, such as one saved before it was added, gets its `Default`. |
/// | `#[state(alias = "old")]` | Files that call the field by an older name are read too. |
/// | `#[state(rename = "name")]` | Files call the field by this name, so that renaming it in code leaves them readable. |
/// | `#[state(sparse)]` | While the field equals its `Default`, it adds just one byte to the hash. For large fields that are mostly unused. Its `==` must compare exactly what is hashed, so no cosmetic or derived field. |
/// | `#[state(plain)]` | A `Vec` of `Copy` items that is saved and restored as one block of memory. |
/// | `#[state(cosmetic)]` | Saved and restored, but left out of the hash and of files. It must never affect a tick. |
/// | `#[state(derived)]` | The same, for what follows from other fields, and may be read. A save gives its `Default`. Joiners and replays get its value if its type is a `State`, and otherwise keep their own. |
/// | `#[state(rebuilt)]` | A derived field that is never sent or kept, since the code that loads it rebuilds it. |
///
/// `#[state(hot)]` on a type that is hashed by the hundred in every tick makes room in the hasher once for each. It changes
/// no hash.
///
/// `#[state(migrate = function)]` on the type gives each stored value of it to a
/// `fn(&mut Value) -> Result<(), LoadError>` before it is read, whichever version wrote it. It is given its own copy of every
/// shared value inside, so migrate the smallest type that has changed.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(parse_macro_input!(input as DeriveInput)).unwrap_or_else(syn::Error::into_compile_error).into()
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

/// The body of `read_value`.
fn read(cases: &[Case], options: &TypeOptions, snapshot: &TokenStream) -> TokenStream {
    let migration = options.migration.as_ref().map(|migrate| {
        quote! {
            // A patch comes from the same version of the game.
            let migrated = if base.is_some() { ::core::option::Option::None } else { reader.migrate(value, #migrate)? };
            let value = migrated.as_ref().unwrap_or(value);
        }
    });
    let reads = cases.iter().map(|case| case.read(snapshot));
    if cases[0].variant.is_none() {
        return quote!(#migration #(#reads)*);
    }
    let (names, patterns) = (cases.iter().map(|case| &case.variant), cases.iter().map(Case::any));
    let all_names = names.clone();
    quote! {
        #migration
        let (variant, value) = #snapshot::ValueReader::variant(value)?;
        let variant = match (variant, base) {
            (::core::option::Option::Some(name), _) => name,
            #((_, ::core::option::Option::Some(#patterns)) => #all_names,)*
            _ => return ::core::result::Result::Err(#snapshot::ValueReader::misfit()),
        };
        match variant {
            #(#names => { #reads })*
            _ => ::core::result::Result::Err(#snapshot::LoadError::unknown_variant(variant)),
        }
    }
}

fn expand(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let (snapshot, cases, options) = (&snapshot_path(), Case::all_of(&input)?, TypeOptions::of(&input)?);
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#snapshot::State));
    }
    let name = &input.ident;
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    let each = |arm: &dyn Fn(&Case) -> TokenStream| cases.iter().map(arm).collect::<TokenStream>();
    let copy_arms = each(&|case| case.copy_arm(snapshot));
    let rebuild_arms = each(&|case| case.pass_on_arm(quote!(#snapshot::State::rebuild_caches), quote!()));
    let drop_arms = each(&|case| case.pass_on_arm(quote!(#snapshot::State::drop_caches), quote!()));
    let reuse_arms = each(&|case| case.pass_on_arm(quote!(#snapshot::State::visit_reuse), quote!(visit)));
    let hash_arms = cases.iter().zip(0..=u8::MAX).map(|(case, index)| case.hash_arm(snapshot, index));
    let write_arms = each(&|case| case.write_arm(snapshot));
    let local_arms = each(&|case| case.local_arm(snapshot));
    let description = each(&Case::describe);
    let reserve = options.is_hot.then(|| quote!(hasher.reserve();));
    let read = read(&cases, &options, snapshot);
    let (option, result) = (quote!(::core::option::Option), quote!(::core::result::Result));
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables, unused_imports, unreachable_patterns)]
        impl #impl_generics #snapshot::State for #name #type_generics #where_clause {
            #[inline]
            fn copy_from(&mut self, source: &Self) {
                match (self, source) {
                    #copy_arms
                    (target, source) => *target = ::core::clone::Clone::clone(source),
                }
            }

            #[inline]
            fn rebuild_caches(&mut self) {
                match self { #rebuild_arms }
            }

            #[inline]
            fn drop_caches(&mut self) {
                match self { #drop_arms }
            }

            #[inline]
            fn visit_reuse(&mut self, visit: &mut impl ::core::ops::FnMut(&mut #snapshot::Reuse)) {
                match self { #reuse_arms }
            }

            #[inline]
            fn hash_into(&self, hasher: &mut #snapshot::Hasher) {
                #reserve
                match self { #(#hash_arms)* }
            }

            fn to_value(&self) -> #snapshot::Value {
                #snapshot::ValueWriter::default().whole(self)
            }

            fn from_value(value: &#snapshot::Value) -> #result<Self, #snapshot::LoadError> {
                <Self as #snapshot::State>::read_value(value, #option::None, &mut #snapshot::ValueReader::default())
            }

            fn write_value(&self, base: #option<&Self>, writer: &mut #snapshot::ValueWriter) -> #option<#snapshot::Value> {
                use #snapshot::{KeptField as _, SentField as _};
                match self { #write_arms }
            }

            fn read_value(
                value: &#snapshot::Value,
                base: #option<&Self>,
                reader: &mut #snapshot::ValueReader<'_>,
            ) -> #result<Self, #snapshot::LoadError> {
                use #snapshot::{KeptField as _, SentField as _};
                #read
            }

            #[inline]
            fn set_local_fields(&mut self, source: #snapshot::LocalFields<'_, Self>) {
                use #snapshot::{KeptField as _, SentField as _};
                match self { #local_arms }
            }

            #[inline]
            fn describe(layout: &mut #snapshot::Layout) {
                #description
            }
        }
    })
}
