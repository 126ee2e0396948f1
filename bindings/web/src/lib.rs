//! Connects the library's `Session` to JavaScript. `ts/core/instance.ts` is the other end.
//!
//! There is one export, [`serve`]. It takes no arguments, so that JavaScript can call it directly
//! through `WebAssembly.promising`, which lets it be suspended while a GPU works. It fetches its
//! request from the host instead.

#![cfg(target_family = "wasm")]

use std::cell::RefCell;

use lifewarp::web::Session;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    fn request() -> String;
    #[wasm_bindgen(js_name = requestBytes)]
    fn request_bytes() -> Vec<u8>;
    fn reply(json: &str, bytes: &[u8]);
    fn panicked(message: &str);
}

#[cfg(feature = "extras")]
fn new_session() -> Session {
    use lifewarp::web::{EventLoop, OffscreenCanvas};

    #[wasm_bindgen(js_namespace = host)]
    extern "C" {
        fn suspend();
        fn resume();
        fn canvas() -> OffscreenCanvas;
    }
    Session::with_gpu(EventLoop { suspend, resume }, canvas)
}

#[cfg(not(feature = "extras"))]
fn new_session() -> Session {
    Session::default()
}

thread_local! {
    static SESSION: RefCell<Session> = {
        std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
        RefCell::new(new_session())
    };
}

/// Answers the host's current request. It must not be called again before it has returned.
#[wasm_bindgen]
pub fn serve() {
    SESSION.with_borrow_mut(|session| {
        let mut bytes = request_bytes();
        let json = session.answer(&request(), &mut bytes);
        reply(&json, &bytes);
    });
}
