//! Reads scripts' declared variables into the state, and writes them back.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use detsim::snapshot::Shared;
use godot::classes::{Expression, ResourceLoader, Script};
use godot::global::{bytes_to_var, type_string, var_to_bytes};
use godot::meta::inspect::ElementType;
use godot::prelude::*;

use super::view::View;
use super::{Phase, Stage};
use crate::mistake::{Mistake, Outcome};
use crate::state::{Element, Stored, Variables};

/// How deep arrays and dictionaries may nest. It also stops at one that holds itself.
const MAX_DEPTH: usize = 8;
/// A setter may change another variable, so they are written until all hold their values, but not for ever.
const MAX_WRITING_PASSES: usize = 4;

/// Loads a file that a state names. A state may come from a peer, so the file must be the game's own.
pub(super) fn load_resource<T: Inherits<Resource>>(path: &str) -> Outcome<Gd<T>> {
    let is_the_games = path.starts_with("res://") && !path.contains("..");
    let mut loader = ResourceLoader::singleton();
    let found =
        is_the_games.then(|| loader.get_cached_ref(path).or_else(|| loader.exists(path).then(|| loader.load(path))?));
    found.flatten().and_then(|resource| resource.try_cast().ok()).ok_or_else(|| {
        Mistake::new(format!("the match needs the {} {path:?}, which this game does not have", T::class_id()))
    })
}

fn element_of(element: ElementType) -> Element {
    let script = if let ElementType::ScriptClass(class) = element { class.script() } else { None };
    Element {
        variant_type: element.variant_type().ord(),
        class: element.class_id().map(|class| class.to_string()).unwrap_or_default(),
        script: script.map(|script| script.get_path().to_string()).unwrap_or_default(),
    }
}

/// An empty array or dictionary of each type. A typed variable refuses one of any other.
#[derive(Default)]
pub(super) struct Prototypes(RefCell<BTreeMap<Vec<Element>, Variant>>);

impl Prototypes {
    /// One element makes an array, and two a dictionary.
    fn new_container(&self, elements: &[Element]) -> Outcome<Variant> {
        if !self.0.borrow().contains_key(elements) {
            self.0.borrow_mut().insert(elements.to_vec(), construct(elements)?);
        }
        Ok(self.0.borrow()[elements].call("duplicate", &[]))
    }
}

/// The binding makes only containers whose types are known to Rust, so Godot's constructors are called through an
/// expression. Its text is fixed, and the types are its inputs.
fn construct(elements: &[Element]) -> Outcome<Variant> {
    let mut inputs = VarArray::new();
    for Element { variant_type, class, script } in elements {
        let script = if script.is_empty() { Variant::nil() } else { load_resource::<Script>(script)?.to_variant() };
        inputs.extend([variant_type.to_variant(), StringName::from(class).to_variant(), script]);
    }
    let text = if elements.len() == 1 {
        "Array([], t[0], t[1], t[2])"
    } else {
        "Dictionary({}, t[0], t[1], t[2], t[3], t[4], t[5])"
    };
    let mut expression = Expression::new_gd();
    expression.parse_ex(text).input_names(&PackedStringArray::from(["t".into()])).done();
    let container = expression.execute_ex().inputs(&varray![&inputs]).done();
    if container.is_nil() { Err(Mistake::new("the match holds a container of an unknown type")) } else { Ok(container) }
}

/// One reading of a variable.
struct Reader<'a> {
    stage: &'a Stage,
    /// Whether it refers to a node that is gone. That is stored as null.
    has_lost_node: Cell<bool>,
}

impl Reader<'_> {
    fn store(&self, value: &Variant, depth: usize) -> Outcome<Stored> {
        if depth > MAX_DEPTH {
            return Err(Mistake::new(format!("arrays and dictionaries can nest only {MAX_DEPTH} deep")));
        }
        let inner = |item: Variant| self.store(&item, depth + 1);
        Ok(match value.get_type() {
            VariantType::NIL => Stored::Nil,
            VariantType::BOOL => Stored::Bool(value.to()),
            VariantType::INT => Stored::Int(value.to()),
            VariantType::FLOAT => Stored::float(value.to()),
            VariantType::STRING => Stored::String(value.to_string()),
            VariantType::STRING_NAME => Stored::StringName(value.to_string()),
            VariantType::NODE_PATH => Stored::NodePath(value.to::<NodePath>().to_string()),
            VariantType::OBJECT => self.store_object(value)?,
            VariantType::ARRAY => {
                let array: AnyArray = value.to();
                Stored::Array(
                    element_of(array.element_type()).into(),
                    array.iter_shared().map(inner).collect::<Outcome<_>>()?,
                )
            }
            VariantType::DICTIONARY => {
                let map: AnyDictionary = value.to();
                let entries = map.iter_shared().map(|(key, value)| Ok((inner(key)?, inner(value)?)));
                let mut entries = entries.collect::<Outcome<Vec<_>>>()?;
                // An entry goes with the node that is its key.
                entries.retain(|(key, _)| *key != Stored::Nil || !self.has_lost_node.get());
                Stored::Dictionary([map.key_element_type(), map.value_element_type()].map(element_of).into(), entries)
            }
            other => Stored::plain(other, || var_to_bytes(value).to_vec())
                .ok_or_else(|| Mistake::new(format!("a {} cannot be rolled back", type_string(other.ord().into()))))?,
        })
    }

    fn store_object(&self, value: &Variant) -> Outcome<Stored> {
        let lost = || {
            self.has_lost_node.set(true);
            Ok(Stored::Nil)
        };
        let Ok(object) = value.try_to::<Gd<Object>>() else { return lost() };
        if let Some(view) = self.stage.cast.view_of(object.instance_id()) {
            return if view.is_alive.get() { Ok(Stored::Node(view.place.path.clone())) } else { lost() };
        }
        let root = &self.stage.root;
        match object.try_cast::<Node>() {
            Ok(node) if node == *root || root.is_ancestor_of(&node) => {
                Ok(Stored::Node(root.get_path_to(&node).to_string()))
            }
            Ok(node) if !node.is_inside_tree() => lost(),
            Ok(node) => {
                Err(Mistake::new(format!("{} is not below the DetSession, so it cannot be state", node.get_name())))
            }
            Err(object) => {
                match object.clone().try_cast::<Resource>().map(|resource| resource.get_path().to_string()) {
                    Ok(path) if path.starts_with("res://") => Ok(Stored::Resource(path)),
                    _ => Err(Mistake::new(format!(
                        "a {} cannot be rolled back. Only nodes, and resources that are saved in res://, can be referred to: \
                     keep its fields in a Dictionary",
                        object.get_class()
                    ))),
                }
            }
        }
    }
}

impl Stage {
    pub(super) fn store(&self, value: &Variant) -> Outcome<Stored> {
        self.read(value).map(|(stored, _)| stored)
    }

    /// The value, and whether it refers to a node that is gone.
    fn read(&self, value: &Variant) -> Outcome<(Stored, bool)> {
        let reader = Reader { stage: self, has_lost_node: Cell::new(false) };
        Ok((reader.store(value, 0)?, reader.has_lost_node.get()))
    }

    /// A new value for a script.
    pub fn restore(&self, stored: &Stored) -> Outcome<Variant> {
        Ok(match stored {
            Stored::Nil => Variant::nil(),
            Stored::Bool(flag) => flag.to_variant(),
            Stored::Int(number) => number.to_variant(),
            Stored::Float(bits) => f64::from_bits(*bits).to_variant(),
            Stored::String(text) => text.to_variant(),
            Stored::StringName(text) => StringName::from(text).to_variant(),
            Stored::NodePath(text) => NodePath::from(text).to_variant(),
            Stored::Plain(row, words) => bytes_to_var(&Stored::plain_bytes(*row, words).into()),
            Stored::Node(path) => {
                let is_ours = |node: &Gd<Node>| *node == self.root || self.root.is_ancestor_of(node);
                self.root.get_node_or_null(path).filter(is_ours).to_variant()
            }
            Stored::Resource(path) => load_resource::<Resource>(path)?.to_variant(),
            Stored::Array(element, items) => {
                let array = self.prototypes.new_container(std::slice::from_ref(element))?;
                let items = items.iter().map(|item| self.restore(item)).collect::<Outcome<VarArray>>()?;
                array.call("assign", &[items.to_variant()]);
                array
            }
            Stored::Dictionary(elements, entries) => {
                let map = self.prototypes.new_container(&**elements)?;
                for (key, value) in entries {
                    map.call("set", &[self.restore(key)?, self.restore(value)?]);
                }
                map
            }
        })
    }

    /// Ends a tick.
    pub(super) fn capture_variables(&self) -> Outcome {
        // Getters and setters are scripts too, and what they do here is no part of the tick.
        self.in_phase(Phase::Loading, || {
            let has_written = Cell::new(false);
            for (index, view) in self.cast.living().iter().enumerate().filter(|(_, view)| !view.variables.is_empty()) {
                let variables = self.capture(view, &has_written)?;
                let actor = &mut self.state.borrow_mut().scripts.0[index];
                if *actor.variables != variables {
                    actor.variables = Shared::new(variables);
                }
            }
            // A setter may have changed what had been read already.
            if has_written.get() { self.load_values(|_, _| ()) } else { self.check() }
        })
    }

    fn capture(&self, view: &View, has_written: &Cell<bool>) -> Outcome<Variables> {
        let mut variables = Vec::with_capacity(view.variables.len());
        for variable in &view.variables {
            let Some(mut node) = view.node() else { break };
            let about =
                |mistake: Mistake| mistake.about(format!("the state variable \"{}\"", variable.name)).at(view.instance);
            let (stored, has_lost_node) = self.read(&node.get(&variable.property)).map_err(about)?;
            if has_lost_node {
                // The next tick must see the null that it would see after a rollback.
                node.set(&variable.property, &self.restore(&stored).map_err(about)?);
                has_written.set(true);
            }
            variables.push((variable.name.clone(), stored));
        }
        Ok(Variables(variables))
    }

    /// Writes the variables that differ from the state's. `on_change` hears of each.
    pub(super) fn load_variables(&self, views: &[Rc<View>], on_change: &impl Fn(&View, &str)) -> Outcome {
        let mut stubborn = None;
        for pass in 0..MAX_WRITING_PASSES {
            stubborn = None;
            for view in views.iter().filter(|view| !view.variables.is_empty()) {
                for name in self.write_variables(view)? {
                    if pass == 0 {
                        on_change(view, &format!("the state variable \"{name}\""));
                    }
                    stubborn = Some((view.instance, name));
                }
            }
            if stubborn.is_none() {
                break;
            }
        }
        stubborn.map_or(Ok(()), |(node, name)| {
            let problem = format!(
                "the state variable \"{name}\" does not keep the value that it is set to. Declare the \
                                   variable behind its setter or getter instead"
            );
            Err(Mistake::new(problem).at(node))
        })
    }

    /// For a node that is being rebuilt. What fails here, for lack of other nodes, is written again with the rest.
    pub(super) fn preload_variables(&self, view: &View) {
        let _ = self.write_variables(view);
    }

    /// Returns the names of those that it had to write.
    fn write_variables(&self, view: &View) -> Outcome<Vec<Rc<str>>> {
        let Some(wanted) = self.state.borrow().scripts.get(view.place.id).map(|actor| actor.variables.clone()) else {
            return Ok(Vec::new());
        };
        let mut written = Vec::new();
        for (index, variable) in view.variables.iter().enumerate() {
            let Some((wanted, mut node)) = wanted.find(&variable.name, index).zip(view.node()) else { continue };
            if !self
                .read(&node.get(&variable.property))
                .is_ok_and(|(present, has_lost_node)| present == *wanted && !has_lost_node)
            {
                node.set(&variable.property, &self.restore(wanted).map_err(|mistake| mistake.at(view.instance))?);
                written.push(variable.name.clone());
            }
        }
        Ok(written)
    }
}
