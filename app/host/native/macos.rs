//! A say in quitting. Cmd+Q, the Dock and logging out end the program with no event from winit.

#![allow(unsafe_code, reason = "winit has no hook for this")]

use std::sync::OnceLock;

use objc2::ffi::class_addMethod;
use objc2::runtime::{AnyClass, AnyObject, Imp, Sel};
use objc2::{class, msg_send, sel};

/// AppKit's `NSApplicationTerminateReply`.
#[repr(usize)]
enum Reply {
    Cancel = 0,
    Now = 1,
}

type ShouldTerminate = extern "C-unwind" fn(*mut AnyObject, Sel, *mut AnyObject) -> Reply;

static MAY_QUIT: OnceLock<Box<dyn Fn() -> bool + Send + Sync>> = OnceLock::new();

/// Has the system ask `may_quit` first. Call it once, on the main thread, after the event loop has started.
pub(crate) fn ask_before_quitting(may_quit: impl Fn() -> bool + Send + Sync + 'static) {
    MAY_QUIT.get_or_init(|| Box::new(may_quit));
    // winit needs its own delegate, so that one is given the method that it lacks.
    // SAFETY: Both messages take nothing and give an object, which lives as long as the event loop.
    // The function's signature is that of the method, and is what "Q@:@" spells.
    unsafe {
        let application: *mut AnyObject = msg_send![class!(NSApplication), sharedApplication];
        let delegate: *mut AnyObject = msg_send![application, delegate];
        let Some(delegate) = delegate.as_ref() else { return };
        let class = std::ptr::from_ref::<AnyClass>(delegate.class()).cast_mut();
        let method = std::mem::transmute::<ShouldTerminate, Imp>(should_terminate);
        class_addMethod(class, sel!(applicationShouldTerminate:), method, c"Q@:@".as_ptr());
    }
}

extern "C-unwind" fn should_terminate(_: *mut AnyObject, _: Sel, _: *mut AnyObject) -> Reply {
    if MAY_QUIT.get().is_none_or(|may_quit| may_quit()) { Reply::Now } else { Reply::Cancel }
}
