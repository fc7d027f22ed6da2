//! The code that each method has for one struct or variant.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::fields::{Case, Field, Role};

impl Field {
    /// No stored field can have the name under which a derived one is sent.
    fn sent_name(&self) -> String {
        format!("+{}", self.names[0])
    }

    /// What has the methods of a derived field.
    fn derived(&self, snapshot: &TokenStream) -> TokenStream {
        let ty = &self.ty;
        quote!((&<#snapshot::Derived<#ty> as ::core::default::Default>::default()))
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

    /// A pattern that binds nothing.
    pub fn any(&self) -> TokenStream {
        let path = &self.path;
        quote!(#path { .. })
    }

    fn stored_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.role == Role::Stored)
    }

    /// An expression for the same field of another value, if that is of this case.
    fn field_of(&self, other: TokenStream, field: &Field) -> TokenStream {
        let (path, member) = (&self.path, &field.member);
        quote!(match #other {
            ::core::option::Option::Some(#path { #member: field, .. }) => ::core::option::Option::Some(field),
            _ => ::core::option::Option::None,
        })
    }

    pub fn copy_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let (target, source) = (self.mine(), self.pattern(|field| &field.theirs));
        let copies = self.fields.iter().map(|Field { mine, theirs, ty, role, is_plain, .. }| match role {
            Role::Stored if *is_plain => quote_spanned!(ty.span()=> #snapshot::copy_plain_list(#mine, #theirs);),
            Role::Stored => quote_spanned!(ty.span()=> #snapshot::State::copy_from(#mine, #theirs);),
            Role::Cosmetic | Role::Derived | Role::Rebuilt => quote!(::core::clone::Clone::clone_from(#mine, #theirs);),
        });
        quote!((#target, #source) => { #(#copies)* })
    }

    /// Calls a function with each stored field, and any further argument.
    pub fn pass_on_arm(&self, function: TokenStream, argument: TokenStream) -> TokenStream {
        let (pattern, fields) = (self.mine(), self.stored_fields().map(|field| &field.mine));
        quote!(#pattern => { #(#function(#fields, #argument);)* })
    }

    pub fn hash_arm(&self, snapshot: &TokenStream, index: u8) -> TokenStream {
        let fields = self.stored_fields().map(|Field { mine, is_sparse, .. }| match is_sparse {
            true => quote!(hasher.write_sparse(#mine);),
            false => quote!(#snapshot::State::hash_into(#mine, hasher);),
        });
        let (pattern, tag) = (self.mine(), self.variant.as_ref().map(|_| quote!(hasher.write([#index]);)));
        quote!(#pattern => { #tag #(#fields)* })
    }

    pub fn write_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let (pattern, any) = (self.mine(), self.any());
        let sparse = self.stored_fields().filter(|field| field.is_sparse);
        let checks = sparse.map(|Field { names, mine, .. }| (&names[0], mine)).map(|(name, mine)| quote!(#name, #mine));
        let fields = self.fields.iter().filter_map(|field| {
            let (name, mine, base) = (&field.names[0], &field.mine, self.field_of(quote!(base), field));
            let (sent_name, derived) = (field.sent_name(), field.derived(snapshot));
            match field.role {
                Role::Stored => Some(quote!((#name, #snapshot::State::write_value(#mine, #base, writer)))),
                Role::Derived => Some(quote!((#sent_name, #derived.write(#mine, #base, writer)))),
                Role::Cosmetic | Role::Rebuilt => None,
            }
        });
        let mut value = quote!(#snapshot::ValueWriter::record(is_patch, &mut [#(#fields),*]));
        if let Some(name) = &self.variant {
            value = quote!(#snapshot::ValueWriter::variant(is_patch, #name, #value));
        }
        quote!(#pattern => {
            #(writer.check_sparse(#checks);)*
            let is_patch = ::core::matches!(base, ::core::option::Option::Some(#any));
            #value
        })
    }

    pub fn read(&self, snapshot: &TokenStream) -> TokenStream {
        let (path, default) = (&self.path, quote!(::core::default::Default::default));
        let fields = self.fields.iter().map(|field| {
            let (Field { member, names, .. }, base) = (field, self.field_of(quote!(base), field));
            let (sent_name, derived) = (field.sent_name(), field.derived(snapshot));
            let fallback = match field.has_default {
                true => quote!(::core::option::Option::Some(#default)),
                false => quote!(::core::option::Option::None),
            };
            match field.role {
                Role::Stored => quote!(#member: fields.read(&[#(#names),*], #base, #fallback, reader)?),
                Role::Derived => quote!(#member: #derived.read(fields, #sent_name, #base, reader)),
                Role::Cosmetic => quote!(#member: (#base).cloned().unwrap_or_default()),
                Role::Rebuilt => quote!(#member: #default()),
            }
        });
        quote! {
            let fields = #snapshot::Fields::of(value);
            let base = base.filter(|_| fields.is_patch);
            ::core::result::Result::Ok(#path { #(#fields),* })
        }
    }

    pub fn local_arm(&self, snapshot: &TokenStream) -> TokenStream {
        let fields = self.fields.iter().map(|field| {
            let (mine, part) = (&field.mine, self.field_of(quote!(::core::option::Option::Some(source)), field));
            let derived = field.derived(snapshot);
            let with_part =
                |action| quote!(if let ::core::option::Option::Some(source) = source.part(|source| #part) { #action });
            match field.role {
                Role::Stored => quote!(source.pass_to(#mine, |source| #part);),
                Role::Cosmetic => with_part(quote!(source.set_cosmetic(#mine))),
                Role::Derived => with_part(quote!(#derived.keep(#mine, source))),
                Role::Rebuilt => quote!(),
            }
        });
        let pattern = self.mine();
        quote!(#pattern => { #(#fields)* })
    }

    pub fn describe(&self) -> TokenStream {
        let variant = self.variant.iter();
        let fields = self.fields.iter().map(|Field { ty, names, role, is_sparse, .. }| {
            let name = &names[0];
            if *role == Role::Stored {
                quote!(layout.field::<#ty>(#name, #is_sparse);)
            } else {
                quote!(layout.local_field();)
            }
        });
        quote!(#(layout.name(#variant);)* #(#fields)*)
    }
}
