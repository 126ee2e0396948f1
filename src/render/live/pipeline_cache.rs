//! Compiled shaders, and those that are still being compiled on other threads.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use crate::gpu::Gpu;
use crate::platform::task::BackgroundTask;

/// Holds a pipeline `P` for each key `K`. A driver may take a good part of a second to compile one,
/// so a window calls [`Self::prepare`] until it returns `true`, and only then [`Self::get`].
pub(super) struct PipelineCache<K, P: Send + 'static> {
    gpu: Arc<Gpu>,
    compile: fn(&Gpu, &K) -> P,
    ready: HashMap<K, P>,
    compiling: HashMap<K, BackgroundTask<P>>,
}

impl<K: Clone + Eq + Hash + Send + 'static, P: Send + 'static> PipelineCache<K, P> {
    pub fn new(gpu: Arc<Gpu>, compile: fn(&Gpu, &K) -> P) -> Self {
        Self { gpu, compile, ready: HashMap::new(), compiling: HashMap::new() }
    }

    /// Starts to compile the pipeline on another thread, unless that has been done. Returns whether
    /// there is nothing left to wait for. If the thread fails, [`Self::get`] compiles it instead.
    pub fn prepare(&mut self, key: &K) -> bool {
        if self.ready.contains_key(key) {
            return true;
        }
        let Some(task) = self.compiling.get_mut(key) else {
            let (gpu, compile, own_key) = (self.gpu.clone(), self.compile, key.clone());
            let Ok(task) = BackgroundTask::start(move |_| Ok(compile(&gpu, &own_key))) else {
                return true;
            };
            self.compiling.insert(key.clone(), task);
            return false;
        };
        let Some(compiled) = task.take() else { return false };
        self.compiling.remove(key);
        self.ready.extend(compiled.ok().map(|pipeline| (key.clone(), pipeline)));
        true
    }

    pub fn is_compiling(&self, key: &K) -> bool {
        self.compiling.contains_key(key)
    }

    /// The pipeline, which is compiled now if it is not ready.
    pub fn get(&mut self, key: K) -> &P {
        self.ready.entry(key).or_insert_with_key(|key| (self.compile)(&self.gpu, key))
    }
}

impl<K, P: Send + 'static> Drop for PipelineCache<K, P> {
    /// A driver may crash if the process exits in the middle of a compilation.
    fn drop(&mut self) {
        self.compiling.values_mut().for_each(|task| drop(task.wait()));
    }
}
