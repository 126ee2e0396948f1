//! Checks which modules may import which: the folders form layers, and no files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemUse, LitStr, UseTree, Visibility};

use crate::support::in_project;

/// Each layer may use only those before it.
const LAYERS: [&str; 26] = [
    "point",
    "numbers",
    "generation",
    "hint",
    "error",
    "platform",
    "life",
    "format",
    "objects",
    "gpu",
    "engine",
    "settling",
    "simulation",
    "render",
    "export",
    "run",
    "sharing",
    "sweep",
    "analysis",
    "search",
    "editor",
    "fuzzing",
    "web",
    "view",
    "term",
    "cli",
];

/// The names from the crate's root down to a module or an item.
type Address = Vec<String>;

/// What one file holds, outside its tests.
#[derive(Default)]
struct Module {
    /// The paths that its code uses, as they are written. A mere `pub use` is none.
    uses: Vec<Address>,
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Address>,
    texts: Vec<String>,
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Address, is_used: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_used);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(tree, path.clone(), is_used);
                }
                return;
            }
            UseTree::Glob(_) => return self.uses.push(path),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(renamed) => (&renamed.ident, &renamed.rename),
        };
        let mut alias = alias.to_string();
        if name == "self" {
            alias = path[path.len() - 1].clone();
        } else {
            path.push(name.to_string());
        }
        if is_used {
            self.uses.push(path.clone());
        }
        self.imports.insert(alias, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            // A module within a file is its tests, or else uses only that file.
            Item::Mod(_) => return,
            Item::Fn(function)
                if function.attrs.iter().any(|mark| mark.path().is_ident("test")) =>
            {
                return;
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(&item.tree, Vec::new(), matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.uses.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_lit_str(&mut self, text: &LitStr) {
        self.texts.push(text.value());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.texts.push(call.tokens.to_string());
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

#[derive(Default)]
struct Source(BTreeMap<Address, Module>);

impl Source {
    fn of_project() -> Self {
        let mut source = Self::default();
        source.read(&in_project("src"), &[]);
        assert!(source.0.len() > 100);
        source
    }

    fn read(&mut self, folder: &Path, address: &[String]) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let below = [address, &[name.to_owned()]].concat();
            match name {
                _ if path.is_dir() => self.read(&path, &below),
                _ if path.extension().is_some_and(|ending| ending != "rs") => {}
                "tests" | "main" => {}
                "mod" | "lib" => {
                    self.add(address.to_vec(), &std::fs::read_to_string(&path).unwrap())
                }
                _ => self.add(below, &std::fs::read_to_string(&path).unwrap()),
            }
        }
    }

    fn add(&mut self, address: Address, code: &str) {
        if !code.contains("#![cfg(test)]") {
            self.0.entry(address).or_default().visit_file(&syn::parse_file(code).unwrap());
        }
    }

    /// The module that defines what `path` names, seen from `from`. Re-exports are followed.
    fn home_of(&self, from: &[String], path: &[String]) -> Address {
        let Some((first, rest)) = path.split_first() else { return from.to_vec() };
        let child = [from, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[from].imports.get(first)) {
            ("crate", _) => self.home_of(&[], rest),
            ("super", _) => self.home_of(&from[..from.len() - 1], rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.home_of(&child, rest),
            (_, Some(import)) if import[0] != *first => {
                self.home_of(from, &[import, rest].concat())
            }
            _ => from.to_vec(),
        }
    }

    fn used_by(&self, user: &Address) -> BTreeSet<Address> {
        let module = &self.0[user];
        // A bare name is a variable, or else it is counted where it is imported.
        let paths = module.uses.iter().filter(|path| path.len() > 1);
        // Importing a module uses none of it yet.
        let items = paths.filter(|path| !self.is_module(user, path));
        items.map(|path| self.home_of(user, path)).filter(|home| home != user).collect()
    }

    fn is_module(&self, from: &Address, path: &[String]) -> bool {
        let (last, parents) = path.split_last().unwrap();
        let parent = self.home_of(from, &[parents, &[String::new()]].concat());
        self.0.contains_key(&[parent, vec![last.clone()]].concat())
    }

    /// The modules that lead back to themselves, or lie between two cycles.
    fn in_cycles(&self) -> BTreeMap<String, Vec<String>> {
        let mut left: BTreeMap<String, Vec<String>> = self
            .0
            .keys()
            .map(|user| {
                (user.join("/"), self.used_by(user).iter().map(|used| used.join("/")).collect())
            })
            .collect();
        loop {
            let before = left.clone();
            for (module, used) in &mut left {
                let is_used = before.values().any(|used| used.contains(module));
                used.retain(|used| is_used && before.contains_key(used));
            }
            left.retain(|_, used| !used.is_empty());
            if left == before {
                return left;
            }
        }
    }
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let source = Source::of_project();
    let height =
        |module: &Address| LAYERS.iter().position(|layer| *layer == module[0]).expect(&module[0]);
    for user in source.0.keys().filter(|user| !user.is_empty()) {
        for used in source.used_by(user) {
            assert!(height(&used) <= height(user), "{user:?} uses {used:?}");
        }
    }
}

#[test]
fn no_files_use_each_other() {
    assert_eq!(Source::of_project().in_cycles(), BTreeMap::new());
}

#[test]
fn a_cycle_is_seen_through_a_re_export() {
    let mut source = Source::default();
    source.add(vec![], "pub use egg::Egg;");
    source.add(vec!["hen".into()], "use crate::Egg;");
    source.add(vec!["egg".into()], "fn hatch() { super::hen::new(); }");
    source.add(vec!["fox".into()], "use super::hen::Hen;");
    assert_eq!(source.in_cycles().into_keys().collect::<Vec<_>>(), ["egg", "hen"]);
}

#[test]
fn only_the_window_knows_its_toolkit_and_only_the_command_line_its_flags() {
    let is_flag = |word: &str| {
        word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    for (address, module) in Source::of_project().0 {
        let folder = address.first().map_or("", String::as_str);
        for path in module.uses.iter().filter(|_| folder != "view") {
            assert!(
                !path[0].starts_with("egui") && path[0] != "winit",
                "{address:?} uses {path:?}"
            );
        }
        for text in module.texts.iter().filter(|_| folder != "cli") {
            assert!(!text.split([' ', '"', '`', '(']).any(is_flag), "{address:?} says {text}");
        }
    }
}
