//! Rust's aho-corasick as a peer library; bench/engine/implementations.h has the interface.
use aho_corasick::{AhoCorasick, AhoCorasickBuilder, MatchKind};
use std::os::raw::c_char;

const NAMES: [&[u8]; 2] = [b"aho-corasick NFA\0", b"aho-corasick DFA\0"];

#[repr(C)]
pub struct Bytes {
    data: *const u8,
    size: usize,
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }
}

#[no_mangle]
pub extern "C" fn peer_name(variant: usize) -> *const c_char {
    NAMES.get(variant).map_or(std::ptr::null(), |name| name.as_ptr().cast())
}

/// # Safety
/// `terms` must point to `count` valid byte ranges.
#[no_mangle]
pub unsafe extern "C" fn peer_build(variant: usize, terms: *const Bytes, count: usize) -> Box<AhoCorasick> {
    let terms = std::slice::from_raw_parts(terms, count);
    Box::new(AhoCorasickBuilder::new().match_kind(MatchKind::LeftmostLongest).dfa(variant == 1).build(terms))
}

#[no_mangle]
pub extern "C" fn peer_count(peer: &AhoCorasick, text: Bytes) -> usize {
    peer.find_iter(&text).count()
}

#[no_mangle]
pub extern "C" fn peer_free(_peer: Box<AhoCorasick>) {}
